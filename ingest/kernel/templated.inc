/* Decodes whole rows that fit a template. */

/* Those of one block that equal `byte`. Sizes come mixed, so this does not branch on them. */
PS_HOT uint64_t bytes_in_row(const char *row, size_t size, size_t at, char byte) {
    return lowest_bits(block_equals(load_block(row + at), byte), unforeseeable(size - PS_MIN(size, at)));
}

/* Any key would do, since the ranges decide. This one tells layouts apart by their first 128 bytes. */
PS_HOT size_t key_by_commas(const char *row, size_t size, char comma) {
    const uint64_t commas = bytes_in_row(row, size, 0, comma) + 3 * bytes_in_row(row, size, 64, comma);
    return ((commas ^ commas >> 31) + size) * 0x9E3779B97F4A7C15U >> (64 - PS_TEMPLATE_KEY_BITS);
}

static size_t template_key(const ps_row_templates *templates, ps_slice row) {
    return templates->keyed_by_commas ? key_by_commas(row.data, row.size, templates->comma) : row.size;
}

PS_HOT bool has_backslash(const char *row, size_t size, size_t reach) {
    sightings seen = {0};
    for (size_t at = 0; at < reach; at += 64)
        seen = note_byte(seen, load_block(row + at), '\\');
    /* It may be the next row's. */
    uint64_t found = 0;
    for (size_t at = 0; any_sighted(seen) && at < reach; at += 64)
        found |= bytes_in_row(row, size, at, '\\');
    return found != 0;
}

PS_HOT const ps_row_template *template_for(const ps_row_templates *set, const char *text,
                                           const uint32_t *edges, bool by_commas) {
    const size_t size = edges[1] - edges[0] - 1;
    return size < PS_TEMPLATE_BYTES
               ? set->by_key[by_commas ? key_by_commas(text + edges[0], size, set->comma) : size]
               : NULL;
}

/* Unless `plain_reach` is 0, it promises rows of at most so many bytes that are keyed by their size, and have
 * no free JSON string. */
PS_HOT size_t read_fitting(ps_text_cells *cells, const ps_row_templates *set, uint32_t first, uint32_t last,
                           uint32_t *misfits, uint32_t tag, size_t plain_reach) {
    const char *text = cells->text + 1;
    const bool plain = plain_reach > 0;
    const size_t reach = plain ? plain_reach : set->reach, count = last - first;
    const bool avoids_backslash = !plain && set->avoids_backslash;
    const uint32_t *const edges = cells->piece.edges + first, *const first_misfit = misfits;
    /* All that is done with a row would wait for a key that takes long, so those are found beforehand. */
    const ps_row_template *chosen[PS_BATCH_ROWS];
    const bool by_commas = !plain && set->keyed_by_commas;
    for (size_t i = 0; by_commas && i < count; i++)
        chosen[i] = template_for(set, text, edges + i, true);
    const row_reader reader = start_rows(set->form);
    ps_lookahead ahead = *cells->ahead;
    hex_faults faults = no_faults();
    ps_mark *mark = cells->batch.marks;
    ps_row_time *time = cells->batch.row_times;
    size_t longest = 0;
    for (size_t i = 0; i < count; i++) {
        const char *row = text + edges[i];
        const ps_row_template *row_template =
            by_commas ? chosen[i] : template_for(set, text, edges + i, false);
        ps_look_ahead(&ahead);
        if (reach > 128)
            ps_look_ahead(&ahead);
        __builtin_prefetch(row + 512);
        if (!PS_LIKELY(row_template && fits_template(row, row_template, reach) &&
                       !(avoids_backslash && has_backslash(row, edges[i + 1] - edges[i] - 1, reach)))) {
            *misfits++ = first + (uint32_t)i;
            continue;
        }
        faults = read_row(&reader, faults, row, row_template, reach, tag, mark, time++);
        if (tag == PS_TAG_LIMIT) {
            set_text_player(mark,
                            (plain_cell){row + row_template->player_at, row_template->player_size, false});
            longest = PS_MAX(longest, row_template->player_size);
        }
        mark++;
    }
    *cells->ahead = ahead;
    cells->batch.any_wide = longest > PS_MARK_KEY_BYTES;
    return were_hex(faults) ? (size_t)(misfits - first_misfit) : SIZE_MAX;
}

PS_HOT size_t read_with_tag(ps_text_cells *cells, const ps_row_templates *set, uint32_t first, uint32_t last,
                            uint32_t *misfits, uint32_t tag) {
    if (set->reach > 128 || set->keyed_by_commas || set->avoids_backslash)
        return read_fitting(cells, set, first, last, misfits, tag, 0);
    return set->reach > 96 ? read_fitting(cells, set, first, last, misfits, tag, 128)
                           : read_fitting(cells, set, first, last, misfits, tag, 96);
}

static size_t read_templated(ps_text_cells *cells, const ps_row_templates *set, uint32_t first, uint32_t last,
                             uint32_t *misfits) {
    if (set->form.player_tag == PS_TAG_LIMIT)
        return read_fitting(cells, set, first, last, misfits, PS_TAG_LIMIT, 0);
    return set->form.player_tag == PS_TAG_WALLET
               ? read_with_tag(cells, set, first, last, misfits, PS_TAG_WALLET)
               : read_with_tag(cells, set, first, last, misfits, PS_TAG_UUID);
}
