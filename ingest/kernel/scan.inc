/* Finds the ends of cells, 64 bytes at a time. */

static size_t count_byte(ps_slice text, char byte) {
    size_t count = 0;
    for (size_t at = 0; at < text.size; at += 64)
        count += (size_t)__builtin_popcountll(block_equals(load_block(text.data + at), byte) &
                                              low_mask(text.size - at));
    return count;
}

enum { LINE_STEP_BLOCKS = 32, LINE_STEP_BYTES = 64 * LINE_STEP_BLOCKS };

/* A block rarely ends more than one line, and a branch on whether it ends any would often be wrong. */
PS_HOT uint32_t *add_line_ends(uint32_t *edges, size_t at, uint64_t ends) {
    *edges = (uint32_t)at + lowest_bit(ends);
    size_t count = (size_t)__builtin_popcountll(ends);
    if (!PS_LIKELY(count < 2))
        write_places(edges, (uint32_t)at, ends);
    return edges + count;
}

/* All ends are found before any is written, since a word that was just stored is slow to load as part of a
 * block. */
PS_HOT uint32_t *add_step_of_lines(uint32_t *edges, const char *text, size_t at, char terminator,
                                   sightings *quotes, ps_lookahead *ahead) {
    _Alignas(64) uint64_t ends[LINE_STEP_BLOCKS];
#pragma GCC unroll 32
    for (size_t i = 0; i < LINE_STEP_BLOCKS; i++) {
        const block bytes = load_block(text + at + 64 * i);
        if (i % 4 == 0)
            ps_look_ahead(ahead);
        *quotes = note_byte(*quotes, bytes, '"');
        ends[i] = block_equals(bytes, terminator);
#ifndef SPARSE_PLACES
        edges = add_line_ends(edges, at + 64 * i, ends[i]);
#endif
    }
#ifdef SPARSE_PLACES
    for (size_t first = 0; first < LINE_STEP_BLOCKS; first += 8) {
        uint32_t *end = write_sparse_places(edges, (uint32_t)(at + 64 * first), ends + first);
        for (size_t i = first; !end && i < first + 8; i++)
            edges = add_line_ends(edges, at + 64 * i, ends[i]);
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
        next = add_line_ends(next, at, block_equals(first, terminator) & low_mask(size));
        for (; at + size + LINE_STEP_BYTES <= to && !(stop_at_quote && any_sighted(seen));
             size += LINE_STEP_BYTES)
            next = add_step_of_lines(next, text, at + size, terminator, &seen, &ahead);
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

/* What one block passes on to the next, each in bit 0. */
typedef struct {
    uint64_t in_quotes;
    uint64_t after_separator;
    uint64_t after_closing;
} quote_state;

/* Removes the separators that lie within quotes. Counting quotes finds those only while each opens a cell,
 * closes one or is doubled; at any other quote this gives up, and returns false. */
PS_HOT bool apply_quotes(quote_state *state, const char *at, uint64_t quotes, uint64_t valid,
                         uint64_t *separators) {
    uint64_t inside = prefix_xor(quotes) ^ -state->in_quotes;
    uint64_t opening = quotes & inside, closing = quotes & ~inside;
    *separators &= ~inside;
    uint64_t after_closing = closing << 1 | state->after_closing;
    uint64_t may_open = *separators << 1 | state->after_separator | after_closing;
    uint64_t strays = after_closing & ~(*separators | quotes) & valid;
    if (strays) {
        /* The '\r' of a CRLF may follow a closing quote. The byte after it can lie in the next block. */
        uint64_t crlf = block_equals(load_block(at), '\r') & block_equals(load_block(at + 1), '\n');
        strays &= ~crlf;
    }
    state->in_quotes = inside >> 63;
    state->after_closing = closing >> 63;
    return !((opening & ~may_open) | strays);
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
    uint64_t quotes_seen;
    uint64_t quoted_breaks;
    quote_state quotes;
    ps_lookahead ahead;
} cursor;

/* Takes the `valid` bytes of a block. False, with nothing taken, at a quote that cannot be counted. */
PS_HOT bool scan_block(cursor *scan, ps_dialect dialect, const char *text, uint64_t valid, bool with_quotes) {
    block bytes = load_block(text + scan->at);
    ps_look_ahead(&scan->ahead);
    uint64_t terminators = block_equals(bytes, dialect.terminator), quotes = block_equals(bytes, '"') & valid;
    uint64_t separators = (block_equals(bytes, dialect.delimiter) | terminators) & valid;
    if (with_quotes) {
        if (!PS_LIKELY(apply_quotes(&scan->quotes, text + scan->at, quotes, valid, &separators)))
            return false;
        scan->quotes.after_separator = separators >> 63;
        scan->quotes_seen |= quotes;
        scan->quoted_breaks |= terminators & valid & ~separators;
    } else if (!PS_LIKELY(quotes == 0)) {
        return false;
    }
    write_places(scan->next_edge, (uint32_t)scan->at, separators);
    scan->next_edge += __builtin_popcountll(separators);
    scan->rows += (size_t)__builtin_popcountll(with_quotes ? separators & terminators : terminators);
    scan->at += 64;
    return true;
}

PS_HOT void scan_whole_blocks(cursor *scan, ps_dialect dialect, const char *text, size_t to,
                              bool with_quotes) {
    cursor own = *scan;
    for (bool counted = true; counted && own.at + 64 < to;)
        counted = scan_block(&own, dialect, text, UINT64_MAX, with_quotes);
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
    scan.quotes.after_separator =
        scan.at == from || (scan.next_edge > edges && scan.next_edge[-1] == scan.at - 1);
    while (scan.at < to) {
        scan_quoted(&scan, dialect, text, to);
        if (scan.at + 64 >= to && scan_block(&scan, dialect, text, low_mask(to - scan.at), true))
            break;
        slow.cells = (size_t)(scan.next_edge - edges);
        slow.rows = scan.rows;
        size_t at = scan_slowly(dialect, text, from, scan.at + 64, to, edges, &slow);
        scan = (cursor){at, edges + slow.cells, slow.rows, 1, 1, {.after_separator = 1}, scan.ahead};
    }
    *ahead = scan.ahead;
    size_t cells = (size_t)(scan.next_edge - edges);
    while (cells > 0 && text[edges[cells - 1] & ~PS_MALFORMED_CELL] != dialect.terminator)
        cells--;
    return (ps_scan){cells,
                     scan.rows,
                     cells ? (edges[cells - 1] & ~PS_MALFORMED_CELL) + 1 : from,
                     scan.quotes_seen != 0,
                     slow.malformed,
                     scan.quoted_breaks != 0};
}

static ps_scan scan(ps_dialect dialect, const char *text, size_t from, size_t to, uint32_t *edges,
                    ps_lookahead *ahead) {
    return dialect.delimiter == dialect.terminator
               ? find_lines(dialect.terminator, text, from, to, edges, ahead, false)
               : scan_cells(dialect, text, from, to, edges, ahead);
}
