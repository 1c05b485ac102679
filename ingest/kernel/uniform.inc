/* One program writes a whole file, so the cells of a column mostly have the size and the quotes of the first.
 * These decode such a column with one verdict for the batch. After a false, it is decoded row by row. */

/* Leaves each row's eight digits in `times`. */
PS_HOT bool gather_times(ps_text_cells *cells, const time_pattern *pattern, uint32_t size, bool is_long) {
    const char *text = cells->text + 1, *digits = text + pattern->digits_at;
    const uint32_t *edges = cells->columns[PS_TIME].edges;
    const size_t count = cells->batch.count, stride = cells->columns[PS_TIME].stride;
    const __m256i front = load_32(pattern->text), back = load_32(pattern->text + 32);
    __m256i front_most = _mm256_setzero_si256(), back_most = front_most;
#pragma GCC unroll 8
    for (size_t row = 0; row < count; row++, edges += stride) {
        if (edges[1] - edges[0] != size + 1)
            return false;
        front_most = _mm256_max_epu8(front_most, _mm256_xor_si256(load_32(text + edges[0]), front));
        if (is_long)
            back_most = _mm256_max_epu8(back_most, _mm256_xor_si256(load_32(text + edges[0] + 32), back));
        cells->batch.times[row] = (int64_t)load_word(digits + edges[0]);
    }
    __m256i excess = _mm256_or_si256(_mm256_subs_epu8(front_most, load_32(pattern->limits)),
                                     _mm256_subs_epu8(back_most, load_32(pattern->limits + 32)));
    return _mm256_testz_si256(excess, excess);
}

/* False if a clock shows 24 hours or more. */
PS_HOT bool convert_times(int64_t *times, size_t count, const time_pattern *pattern) {
    const bool clock = pattern->is_clock;
    /* Bytes are weighed and added in pairs, then the pairs, then the two halves. */
    const __m256i by_byte = _mm256_set1_epi64x(clock ? 0x010A00010A00010A : 0x010A010A010A010A);
    const __m256i by_pair = _mm256_set1_epi64x(clock ? 0x0001003C003C0E10 : 0x0001006400010064);
    const __m256i by_half = _mm256_set1_epi64x(clock ? 1 : 10000), base = _mm256_set1_epi64x(pattern->base);
    __m256i most = _mm256_setzero_si256();
    for (size_t row = count; row % 4; row++)
        times[row] = 0;
#pragma GCC unroll 2
    for (size_t row = 0; row < count; row += 4) {
        __m256i values = _mm256_and_si256(load_32(times + row), splat(15));
        values = _mm256_madd_epi16(_mm256_maddubs_epi16(values, by_byte), by_pair);
        values = _mm256_add_epi64(_mm256_mul_epu32(values, by_half), _mm256_srli_epi64(values, 32));
        most = _mm256_max_epu32(most, values);
        _mm256_storeu_si256((void *)(times + row), _mm256_add_epi64(values, base));
    }
    return !clock || !bits_of(_mm256_cmpgt_epi32(most, _mm256_set1_epi32(PS_EPOCH_SECONDS - 1)));
}

APART bool uniform_times(ps_text_cells *cells) {
    const ps_slice raw = ps_span_text(cells, ps_span_at(&cells->columns[PS_TIME], 0));
    time_pattern pattern;
    return learn_time(cells, raw, &pattern) &&
           (raw.size > 32 ? gather_times(cells, &pattern, (uint32_t)raw.size, true)
                          : gather_times(cells, &pattern, (uint32_t)raw.size, false)) &&
           convert_times(cells->batch.times, cells->batch.count, &pattern);
}

/* `lead` bytes come before the digits, and `trail` bytes after them. They must be those of `first`. */
PS_HOT bool gather_wallets(ps_text_cells *cells, ps_slice first, size_t lead, size_t trail) {
    const char *text = cells->text + 1, *digits = text + lead;
    const uint32_t *edges = cells->columns[PS_PLAYER].edges;
    const size_t count = cells->batch.count, stride = cells->columns[PS_PLAYER].stride;
    const uint64_t head = load_word(first.data), tail = load_word(first.data + first.size - trail);
    uint64_t head_changes = 0, tail_changes = 0;
    hex_faults faults = no_faults();
#pragma GCC unroll 4
    for (size_t row = 0; row < count; row++, edges += stride) {
        const uint32_t before = edges[0];
        if (edges[1] - before != (uint32_t)first.size + 1)
            return false;
        head_changes |= load_word(text + before) ^ head;
        if (trail)
            tail_changes |= load_word(digits + before + 40) ^ tail;
        faults = add_wallet(faults, digits + before, &cells->batch.marks[row]);
    }
    return were_hex(faults) && !(head_changes & low_mask(8 * lead)) && !(tail_changes & low_mask(8 * trail));
}

APART bool uniform_wallets(ps_text_cells *cells) {
    const ps_column column = cells->columns[PS_PLAYER];
    const ps_slice raw = ps_span_text(cells, ps_span_at(&column, 0));
    const plain_cell cell = cell_at(cells->text, column, 0, column.may_be_quoted);
    if (!wallet_player(cell, cells->batch.marks))
        return false;
    return raw.size == cell.size
               ? gather_wallets(cells, raw, 2, 0)
               : gather_wallets(cells, raw, 2 + cell.quoted, raw.size - cell.size - cell.quoted);
}
