/* Finds the ends of cells, 64 bytes at a time. */

static size_t count_byte(ps_slice text, char byte) {
    size_t count = 0;
    for (size_t at = 0; at < text.size; at += 64)
        count += (size_t)__builtin_popcountll(block_equals(load_block(text.data + at), byte) &
                                              low_mask(text.size - at));
    return count;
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
        ends[i] = block_equals(bytes, terminator);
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

/* What one block passes on to the next. */
typedef struct {
    uint64_t in_quotes;   /* All ones, or 0. */
    uint64_t after_quote; /* This and the next are 1 or 0. */
    uint64_t after_bare;  /* A byte of a cell, outside quotes. */
} quote_state;

/* Finds the bytes within quotes. Counting quotes does that only while each opens a cell, closes one or is
 * doubled, and so touches no bare byte. At any other quote this gives up, and returns false. */
PS_HOT bool find_quoted(quote_state *state, const char *at, uint64_t quotes, uint64_t separators,
                        uint64_t valid, uint64_t *inside) {
    *inside = prefix_xor(quotes) ^ state->in_quotes;
    const uint64_t bare = ~(*inside | separators | quotes) & valid;
    const uint64_t late_quotes = (2 * bare + state->after_bare) & quotes,
                   strays = (2 * quotes + state->after_quote) & bare;
    *state = (quote_state){-(*inside >> 63), quotes >> 63, bare >> 63};
    if (PS_LIKELY(!(late_quotes | strays)))
        return true;
    /* The '\r' of a CRLF may follow a closing quote. The byte after it can lie in the next block. */
    return !(late_quotes |
             (strays & ~(block_equals(load_block(at), '\r') & block_equals(load_block(at + 1), '\n'))));
}

/* Goes back to the last separator, and reads cells by the definition until one ends at or after `until`.
 * Returns the place after it. */
static size_t scan_slowly(ps_dialect dialect, const char *text, size_t from, size_t until, size_t to,
                          uint32_t *edges, ps_scan *result) {
    size_t at = result->cells ? (edges[result->cells - 1] & ~PS_MALFORMED_CELL) + 1 : from;
    while (at < PS_MIN(until, to)) {
        bool malformed;
        at = ps_csv_cell_end(dialect, text, at, to, &malformed);
        if (at == to)
            break;
        edges[result->cells++] = (uint32_t)at | (malformed ? PS_MALFORMED_CELL : 0);
        result->malformed |= malformed;
        result->rows += text[at++] == dialect.terminator;
    }
    return at;
}

/* Where a scan stands. */
typedef struct {
    size_t at;
    uint32_t *next_edge;
    size_t rows;
    uint64_t quoted_breaks;
    quote_state quotes;
    ps_lookahead ahead;
} cursor;

/* Looks at the `valid` bytes of a block. False at a quote that cannot be counted. */
PS_HOT bool find_separators(cursor *scan, ps_dialect dialect, const char *at, uint64_t valid,
                            bool with_quotes, uint64_t *found) {
    const block bytes = load_block(at);
    ps_look_ahead(&scan->ahead);
    const uint64_t terminators = block_equals(bytes, dialect.terminator) & valid,
                   quotes = block_equals(bytes, '"') & valid;
    const uint64_t separators = (block_equals(bytes, dialect.delimiter) & valid) | terminators;
    uint64_t inside = 0;
    if (!PS_LIKELY(with_quotes ? find_quoted(&scan->quotes, at, quotes, separators, valid, &inside)
                               : quotes == 0))
        return false;
    scan->quoted_breaks |= terminators & inside;
    scan->rows += (size_t)__builtin_popcountll(terminators & ~inside);
    *found = separators & ~inside;
    return true;
}

PS_HOT void take_block(cursor *scan, uint64_t separators) {
    write_places(scan->next_edge, (uint32_t)scan->at, separators);
    scan->next_edge += __builtin_popcountll(separators);
    scan->at += 64;
}

/* Writing places branches on their number, and a wrong guess costs far less where that is known already. So
 * many blocks are searched first. */
PS_HOT void scan_whole_blocks(cursor *scan, ps_dialect dialect, const char *text, size_t to,
                              bool with_quotes) {
    cursor own = *scan;
    for (bool counted = true; counted && own.at + 64 < to;) {
        uint64_t separators[STEP_BLOCKS], *found = separators;
        const uint64_t *end = found + PS_MIN(STEP_BLOCKS, (to - own.at - 1) / 64);
        for (const char *at = text + own.at;
             found < end && find_separators(&own, dialect, at, UINT64_MAX, with_quotes, found); at += 64)
            found++;
        counted = found == end;
        for (const uint64_t *each = separators; each < found; each++)
            take_block(&own, *each);
    }
    *scan = own;
}

APART void scan_unquoted(cursor *scan, ps_dialect dialect, const char *text, size_t to) {
    scan_whole_blocks(scan, dialect, text, to, false);
}

APART void scan_quoted(cursor *scan, ps_dialect dialect, const char *text, size_t to) {
    scan_whole_blocks(scan, dialect, text, to, true);
}

static ps_scan scan_cells(ps_dialect dialect, const char *text, size_t from, size_t to, uint32_t *edges,
                          ps_lookahead *ahead) {
    cursor scan = {.at = from, .next_edge = edges, .ahead = *ahead};
    ps_scan slow = {0};
    scan_unquoted(&scan, dialect, text, to);
    const bool quoted = memchr(text + scan.at, '"', PS_MIN(to - scan.at, 64));
    scan.quotes.after_bare = scan.at > from && !(scan.next_edge > edges && scan.next_edge[-1] == scan.at - 1);
    while (scan.at < to) {
        scan_quoted(&scan, dialect, text, to);
        uint64_t last;
        if (scan.at + 64 >= to &&
            find_separators(&scan, dialect, text + scan.at, low_mask(to - scan.at), true, &last)) {
            take_block(&scan, last);
            break;
        }
        slow.cells = (size_t)(scan.next_edge - edges);
        slow.rows = scan.rows;
        size_t at = scan_slowly(dialect, text, from, scan.at + 64, to, edges, &slow);
        scan = (cursor){at, edges + slow.cells, slow.rows, 1, .ahead = scan.ahead};
    }
    *ahead = scan.ahead;
    size_t cells = (size_t)(scan.next_edge - edges);
    while (cells > 0 && text[edges[cells - 1] & ~PS_MALFORMED_CELL] != dialect.terminator)
        cells--;
    return (ps_scan){cells,  scan.rows,      cells ? (edges[cells - 1] & ~PS_MALFORMED_CELL) + 1 : from,
                     quoted, slow.malformed, scan.quoted_breaks != 0};
}

static ps_scan scan(ps_dialect dialect, const char *text, size_t from, size_t to, uint32_t *edges,
                    ps_lookahead *ahead) {
    return dialect.delimiter == dialect.terminator
               ? find_lines(dialect.terminator, text, from, to, edges, ahead, false)
               : scan_cells(dialect, text, from, to, edges, ahead);
}
