/* Decodes whole rows that fit a template. */

/* Those of one block that equal `byte`. Sizes come mixed, so this does not branch on them. */
PS_HOT uint64_t bytes_in_row(const char *row, size_t size, size_t at, char byte) {
    return lowest_bits(block_equals(load_block(row + at), byte), ps_unforeseeable(size - PS_MIN(size, at)));
}

/* Any key would do, since the ranges decide. This one tells layouts apart by their first 128 bytes. */
PS_HOT size_t key_by_commas(const char *row, size_t size, char comma, size_t reach) {
    const uint64_t commas =
        bytes_in_row(row, size, 0, comma) + (reach > 64 ? 3 * bytes_in_row(row, size, 64, comma) : 0);
    return ((commas ^ commas >> 31) + size) * 0x9E3779B97F4A7C15U >> (64 - PS_TEMPLATE_KEY_BITS);
}

static size_t template_key(const ps_row_templates *templates, ps_slice row) {
    return templates->keyed_by_commas ? key_by_commas(row.data, row.size, templates->comma, row.size)
                                      : row.size;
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

/* What is known of a set's templates. As constants, these give the usual kinds a loop without tests. */
typedef struct {
    uint32_t tag;
    size_t reach;
    bool by_commas;
    bool avoids_backslash;
} template_kind;

PS_HOT const ps_row_template *template_of_size(const ps_row_templates *set, const uint32_t *edges) {
    const size_t size = edges[1] - edges[0] - 1;
    return size < PS_TEMPLATE_BYTES ? set->by_key[size] : NULL;
}

PS_HOT const ps_row_template *template_of_commas(const ps_row_templates *set, const char *row, size_t size,
                                                 char comma, size_t reach) {
    return size < PS_TEMPLATE_BYTES ? set->by_key[key_by_commas(row, size, comma, reach)] : NULL;
}

PS_HOT plain_cell player_cell(const char *row, const ps_row_template *row_template) {
    return (plain_cell){row + row_template->player_at, row_template->player_size, false};
}

/* Takes the template from each row whose id does not stand for itself. A JSON string is judged as a bare
 * cell, which only refuses more. */
APART void check_ids(const char *text, const uint32_t *edges, size_t count, const ps_row_template **chosen) {
    const unicode_check check = start_unicode_check();
    for (size_t i = 0; i < count; i++) {
        if (!PS_LIKELY(chosen[i]))
            continue;
        const plain_cell id = player_cell(text + edges[i], chosen[i]);
        if (!PS_LIKELY(is_ordinary_id(id, false) && is_plain_unicode(&check, id.at, id.size)))
            chosen[i] = NULL;
    }
}

PS_HOT size_t read_fitting(ps_text_cells *cells, const ps_row_templates *set, uint32_t first, uint32_t last,
                           uint32_t *misfits, template_kind kind) {
    const char *text = cells->text + 1;
    const char comma = set->comma;
    const uint32_t tag = kind.tag;
    const size_t reach = kind.reach, count = last - first;
    const uint32_t *const edges = cells->piece.edges + first, *const first_misfit = misfits;
    /* All that is done with a row would wait for a key that takes long, so those are found beforehand. */
    const ps_row_template *chosen[PS_BATCH_ROWS];
    for (size_t i = 0; kind.by_commas && i < count; i++) {
        __builtin_prefetch(text + edges[i] + 512);
        chosen[i] = template_of_commas(set, text + edges[i], edges[i + 1] - edges[i] - 1, comma, reach);
    }
    if (tag == PS_TAG_LIMIT && kind.by_commas && set->checks_ids)
        check_ids(text, edges, count, chosen);
    const row_reader reader = start_rows(set->form);
    ps_lookahead ahead = *cells->ahead;
    hex_faults faults = no_faults();
    ps_mark *mark = cells->batch.marks;
    ps_row_time *time = cells->batch.row_times;
    size_t longest = 0;
    /* By size it is quick, so one row ahead is enough. Any size will do for the row after the last. */
    const ps_row_template *next = template_of_size(set, edges);
    for (size_t i = 0; i < count; i++) {
        const char *row = text + edges[i];
        const size_t size = edges[i + 1] - edges[i] - 1;
        const ps_row_template *row_template = kind.by_commas ? chosen[i] : next;
        next = template_of_size(set, edges + i + 1);
        ps_look_ahead(&ahead);
        if (reach > 128)
            ps_look_ahead(&ahead);
        if (!kind.by_commas)
            __builtin_prefetch(row + 512);
        if (!PS_LIKELY(row_template && fits_template(row, row_template, reach) &&
                       !(kind.avoids_backslash && has_backslash(row, size, reach)))) {
            *misfits++ = first + (uint32_t)i;
            continue;
        }
        faults = read_row(&reader, faults, row, row_template, reach, tag, mark, time++);
        if (tag == PS_TAG_LIMIT) {
            const plain_cell player = player_cell(row, row_template);
            set_text_player(mark, player);
            longest = PS_MAX(longest, player.size);
        }
        mark++;
    }
    *cells->ahead = ahead;
    cells->batch.any_wide = longest > PS_MARK_KEY_BYTES;
    return were_hex(faults) ? (size_t)(misfits - first_misfit) : SIZE_MAX;
}

PS_HOT size_t read_with_tag(ps_text_cells *cells, const ps_row_templates *set, uint32_t first, uint32_t last,
                            uint32_t *misfits, uint32_t tag) {
    const bool plain = !set->avoids_backslash, by_commas = set->keyed_by_commas;
    /* Text ids are often short, and of many sizes. */
    if (tag == PS_TAG_LIMIT && plain && by_commas && set->reach <= 64)
        return read_fitting(cells, set, first, last, misfits, (template_kind){tag, 64, true, false});
    if (tag == PS_TAG_LIMIT && plain && by_commas && set->reach <= 96)
        return read_fitting(cells, set, first, last, misfits, (template_kind){tag, 96, true, false});
    if (plain && !by_commas && set->reach <= 96)
        return read_fitting(cells, set, first, last, misfits, (template_kind){tag, 96, false, false});
    if (plain && !by_commas && set->reach <= 128)
        return read_fitting(cells, set, first, last, misfits, (template_kind){tag, 128, false, false});
    return read_fitting(cells, set, first, last, misfits,
                        (template_kind){tag, set->reach, by_commas, !plain});
}

static size_t read_templated(ps_text_cells *cells, const ps_row_templates *set, uint32_t first, uint32_t last,
                             uint32_t *misfits) {
    if (set->form.player_tag == PS_TAG_LIMIT)
        return read_with_tag(cells, set, first, last, misfits, PS_TAG_LIMIT);
    return set->form.player_tag == PS_TAG_WALLET
               ? read_with_tag(cells, set, first, last, misfits, PS_TAG_WALLET)
               : read_with_tag(cells, set, first, last, misfits, PS_TAG_UUID);
}
