/* Finds the ends of lines, 64 bytes at a time. */

static size_t count_byte(ps_slice text, char byte) {
    size_t count = 0;
    for (size_t at = 0; at < text.size; at += 64)
        count += (size_t)__builtin_popcountll(block_equals(load_block(text.data + at), byte) &
                                              low_mask(text.size - at));
    return count;
}

static uint64_t find_any_of(const char *at, const char wanted[3]) {
    const block bytes = load_block(at);
    return block_equals(bytes, wanted[0]) | block_equals(bytes, wanted[1]) | block_equals(bytes, wanted[2]);
}

enum { STEP_BLOCKS = 32, STEP_BYTES = 64 * STEP_BLOCKS };

/* A block rarely ends more than one line, or two if lines are short. A branch on how many it ends would often
 * be wrong. */
PS_HOT uint32_t *add_line_ends(uint32_t *edges, size_t at, uint64_t ends, bool short_lines) {
    edges[0] = (uint32_t)at + lowest_bit(ends);
    /* Volatile, or the compiler gathers the two into a vector, which is slower. */
    if (short_lines)
        *(volatile uint32_t *)&edges[1] = (uint32_t)at + lowest_bit(ends & (ends - 1));
    size_t count = (size_t)__builtin_popcountll(ends);
    if (!PS_LIKELY(count < 2U + short_lines))
        write_places(edges, (uint32_t)at, ends);
    return edges + count;
}

/* All ends are found before any is written, since a word that was just stored is slow to load as part of a
 * block. */
PS_HOT uint32_t *add_step_of_lines(uint32_t *edges, const char *text, size_t at, char terminator,
                                   sightings *quotes, ps_lookahead *ahead, bool short_lines) {
    _Alignas(64) uint64_t ends[STEP_BLOCKS];
#pragma GCC unroll 32
    for (size_t i = 0; i < STEP_BLOCKS; i++) {
        const block bytes = load_block(text + at + 64 * i);
        if (i % 4 == 0)
            ps_look_ahead(ahead);
        *quotes = note_byte(*quotes, bytes, '"');
        store_either(&ends[i], bytes, terminator, terminator);
#ifndef SPARSE_PLACES
        edges = add_line_ends(edges, at + 64 * i, ends[i], short_lines);
#endif
    }
#ifdef SPARSE_PLACES
    for (size_t first = 0; first < STEP_BLOCKS; first += 8) {
        uint32_t *end = write_sparse_places(edges, (uint32_t)(at + 64 * first), ends + first);
        for (size_t i = first; !end && i < first + 8; i++)
            edges = add_line_ends(edges, at + 64 * i, ends[i], short_lines);
        edges = end ? end : edges;
    }
#endif
    return edges;
}

PS_HOT ps_scan find_lines(char terminator, const char *text, size_t from, size_t to, uint32_t *edges,
                          ps_lookahead *lookahead, bool stop_at_quote) {
    ps_lookahead ahead = *lookahead;
    uint32_t *next = edges;
    uint64_t quotes = 0;
    sightings seen = {0};
    /* A load across two cache lines costs twice as much. */
    for (size_t at = from, size; at < to; at += size) {
        const block first = load_block(text + at);
        size = PS_MIN(to - at, 64 - (uintptr_t)(text + at) % 64);
        quotes |= block_equals(first, '"') & low_mask(size);
        next = add_line_ends(next, at, block_equals(first, terminator) & low_mask(size), false);
        for (; at + size + STEP_BYTES <= to && !(stop_at_quote && any_sighted(seen)); size += STEP_BYTES)
            next = (size_t)(next - edges) * 64 > at + size - from
                       ? add_step_of_lines(next, text, at + size, terminator, &seen, &ahead, true)
                       : add_step_of_lines(next, text, at + size, terminator, &seen, &ahead, false);
        if (stop_at_quote && (quotes || any_sighted(seen)))
            return (ps_scan){.quoted = true};
    }
    *lookahead = ahead;
    size_t count = (size_t)(next - edges);
    return (ps_scan){.cells = count, .rows = count, .end = count ? next[-1] + 1 : from};
}

static ps_scan scan_unquoted_lines(char terminator, const char *text, size_t from, size_t to, uint32_t *edges,
                                   ps_lookahead *ahead) {
    return find_lines(terminator, text, from, to, edges, ahead, true);
}
