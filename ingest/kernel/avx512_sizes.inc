/* Reads a batch size by size, so that each template is loaded once and stays in registers. Marks may come in
 * any order, since they are only united. */

/* Each size costs a pass over the batch's rows. */
enum { MOST_SIZES = 8, ROWS_IN_BLOCK = 32, BATCH_BLOCKS = PS_BATCH_ROWS / ROWS_IN_BLOCK };

/* In 16 bits each. */
typedef struct {
    block starts[BATCH_BLOCKS]; /* From the first row's. */
    block sizes[BATCH_BLOCKS];  /* With the terminator; 0 past the last row. */
} batch_rows;

PS_HOT block narrow_edges(const uint32_t *edges) {
    return _mm512_permutex2var_epi8(_mm512_loadu_si512(edges), low_halves(), _mm512_loadu_si512(edges + 16));
}

PS_HOT void measure_rows(const uint32_t *edges, size_t count, batch_rows *rows) {
    for (size_t i = 0; i < count; i += ROWS_IN_BLOCK) {
        const block before = narrow_edges(edges + i);
        const __mmask32 present = (__mmask32)lowest_bits(UINT32_MAX, PS_MIN(count - i, ROWS_IN_BLOCK));
        rows->starts[i / ROWS_IN_BLOCK] = _mm512_sub_epi16(before, _mm512_set1_epi16((short)edges[0]));
        rows->sizes[i / ROWS_IN_BLOCK] = _mm512_maskz_sub_epi16(present, narrow_edges(edges + i + 1), before);
    }
}

/* Lists the starts of the rows that have the size, and may write a block past them. */
PS_HOT size_t list_rows(const batch_rows *rows, size_t count, uint8_t size, uint16_t *listed) {
    size_t found = 0;
    for (size_t i = 0; i * ROWS_IN_BLOCK < count; i++) {
        const __mmask32 chosen =
            _mm512_cmpeq_epi16_mask(rows->sizes[i], _mm512_set1_epi16((short)(size + 1)));
        _mm512_storeu_si512(listed + found,
                            _mm512_mask_compress_epi16(rows->starts[i], chosen, rows->starts[i]));
        found += (size_t)__builtin_popcount(chosen);
    }
    return found;
}

/* Leaves a byte other than zero for one that is outside its range. A branch for each row would cost more. */
PS_HOT block note_excess(block excess, const char *row, const ps_row_template *row_template, size_t reach) {
#pragma GCC unroll 4
    for (size_t at = 0; at < reach; at += 64) {
        const block above_lowest =
            _mm512_sub_epi8(load_within(row, at, reach), _mm512_loadu_si512(row_template->lowest + at));
        excess = _mm512_or_si512(
            excess, _mm512_subs_epu8(above_lowest, _mm512_loadu_si512(row_template->spread + at)));
    }
    return excess;
}

PS_HOT bool read_sizes(ps_text_cells *cells, const ps_row_templates *set, const uint32_t *edges, size_t count,
                       size_t reach) {
    batch_rows rows;
    uint16_t listed[MOST_SIZES * PS_BATCH_ROWS + ROWS_IN_BLOCK];
    size_t ends[MOST_SIZES], total = 0;
    measure_rows(edges, count, &rows);
    for (size_t i = 0; i < set->count; i++)
        ends[i] = total += list_rows(&rows, count, set->items[i].size, listed + total);
    if (total != count)
        return false;
    const char *text = cells->text + (edges[0] + 1);
    const row_reader reader = start_rows(set->form);
    ps_batch *batch = &cells->batch;
    ps_lookahead ahead = *cells->ahead;
    hex_faults faults = no_faults();
    block excess = no_faults();
    const uint16_t *next = listed;
    ps_mark *mark = batch->marks;
    ps_row_time *time = batch->row_times;
    for (size_t i = 0; i < set->count; i++) {
        const ps_row_template own = set->items[i];
        for (; next < listed + ends[i]; next++) {
            const char *row = text + *next;
            ps_look_ahead(&ahead);
            if (reach > 128)
                ps_look_ahead(&ahead);
            excess = note_excess(excess, row, &own, reach);
            faults = read_row(&reader, faults, row, &own, reach, PS_TAG_WALLET, mark++, time++);
        }
    }
    if (_mm512_test_epi8_mask(excess, excess) || !were_hex(faults))
        return false;
    *cells->ahead = ahead;
    return true;
}

static bool read_by_size(ps_text_cells *cells, const ps_row_templates *set, uint32_t first, uint32_t last) {
    const uint32_t *edges = cells->piece.edges + first;
    const size_t count = last - first;
    if (set->keyed_by_commas || set->count > MOST_SIZES || set->form.player_tag == PS_TAG_LIMIT ||
        edges[count] - edges[0] > UINT16_MAX ||
        (set->avoids_backslash && memchr(cells->text + edges[0] + 1, '\\', edges[count] - edges[0])))
        return false;
    return set->reach <= 96    ? read_sizes(cells, set, edges, count, 96)
           : set->reach <= 128 ? read_sizes(cells, set, edges, count, 128)
           : set->reach <= 192 ? read_sizes(cells, set, edges, count, 192)
                               : read_sizes(cells, set, edges, count, PS_TEMPLATE_BYTES);
}
