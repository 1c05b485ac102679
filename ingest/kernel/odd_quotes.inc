/* Holds a step's quotes to the CSV grammar where counting them is not enough: there is padding around them,
 * or one stands in a bare cell, as in 15.6" laptop. */

PS_HOT bool is_padding_at(ps_dialect dialect, const char *at) {
    return ps_csv_is_padding(*at) && *at != dialect.delimiter && *at != dialect.terminator;
}

/* For a place outside quotes. A cell starts at `first`. */
PS_HOT bool is_at_cell_start(ps_dialect dialect, const char *first, const char *at) {
    while (at > first && is_padding_at(dialect, at - 1))
        at--;
    return at == first || at[-1] == dialect.delimiter || at[-1] == dialect.terminator;
}

/* The first byte after each mark that is no padding. `waiting` says that an earlier block still lacks its
 * own.
 */
PS_HOT uint64_t after_padding(uint64_t marks, uint64_t padding, bool *waiting) {
    uint64_t moved;
    *waiting = __builtin_add_overflow(marks << 1 | *waiting, padding, &moved) | marks >> 63;
    return moved & ~padding;
}

/* Takes the quotes that are ordinary bytes out of the step. Returns the number of blocks before the first
 * where a cell may be malformed. */
APART size_t sort_out_quotes(step_masks *step, ps_dialect dialect, const char *first, const char *at) {
    uint64_t closed_before = (step->quotes[0] & ~step->inside[0]) >> 63;
    bool awaits_start = is_at_cell_start(dialect, first, at), awaits_end = closed_before;
    /* What the count has got wrong, from the last quote that was taken out. */
    uint64_t wrong = 0;
    for (size_t i = 1; i <= step->count; i++, at += 64) {
        const block bytes = load_block(at);
        const uint64_t padding = (block_equals(bytes, ' ') | block_equals(bytes, '\t') |
                                  block_equals(bytes, '\r') | block_equals(bytes, '\n')) &
                                 ~step->separators[i],
                       starts = after_padding(step->separators[i], padding, &awaits_start);
        uint64_t quotes = step->quotes[i], inside = step->inside[i] ^ wrong;
        /* The rest of a stray's cell is bare too. That may be JSON, with a quote every few bytes. */
        for (uint64_t strays; (strays = quotes & inside & ~(starts | quotes << 1 | closed_before));) {
            const uint64_t onward = strays | -strays, ends = step->separators[i] & onward,
                           beyond = ends | -ends;
            const uint64_t bare = onward & ~beyond, is_odd = -(uint64_t)__builtin_parityll(quotes & bare);
            quotes &= ~bare;
            inside = (inside & ~bare) ^ (beyond & is_odd);
            wrong ^= is_odd;
        }
        step->quotes[i] = quotes;
        step->inside[i] = inside;
        const uint64_t closers = quotes & ~inside, doubled = quotes & (closers << 1 | closed_before);
        if (after_padding(closers, padding, &awaits_end) & ~(step->separators[i] | doubled) &
            (i == step->count ? step->last_bytes : UINT64_MAX))
            return i - 1;
        closed_before = closers >> 63;
    }
    /* The next step would not know of a closing quote that padding follows. */
    return step->count - (awaits_end && !closed_before);
}
