/* Finds the ends of cells, 64 bytes at a time. */

static size_t count_byte(ps_slice text, char byte) {
    size_t count = 0;
    for (size_t at = 0; at < text.size; at += 64)
        count += (size_t)__builtin_popcountll(block_equals(load_block(text.data + at), byte) &
                                              low_mask(text.size - at));
    return count;
}

static ps_scan scan_lines(char terminator, const char *text, size_t from, size_t to, uint32_t *edges) {
    size_t count = 0;
    for (size_t at = from; at < to; at += 64) {
        uint64_t ends = block_equals(load_block(text + at), terminator) & low_mask(to - at);
        /* A block rarely ends more than one line, and a branch on whether it ends any would often be wrong.
         */
        edges[count] = (uint32_t)at + (uint32_t)__builtin_ctzll(ends | UINT64_C(1) << 63);
        if (ends & (ends - 1))
            write_places(edges + count, (uint32_t)at, ends);
        count += (size_t)__builtin_popcountll(ends);
    }
    return (ps_scan){count, count, count ? edges[count - 1] + 1 : from, false, false};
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

/* Takes whole blocks up to the first with a quote, and returns where it stopped. */
PS_HOT size_t scan_unquoted(ps_dialect dialect, const char *text, size_t at, size_t to, uint32_t *edges,
                            size_t *cells, size_t *rows) {
    for (; at + 64 < to; at += 64) {
        block bytes = load_block(text + at);
        if (!PS_LIKELY(block_equals(bytes, '"') == 0))
            break;
        uint64_t terminators = block_equals(bytes, dialect.terminator);
        uint64_t separators = block_equals(bytes, dialect.delimiter) | terminators;
        write_places(edges + *cells, (uint32_t)at, separators);
        *cells += (size_t)__builtin_popcountll(separators);
        *rows += (size_t)__builtin_popcountll(terminators);
    }
    return at;
}

static ps_scan scan_cells(ps_dialect dialect, const char *text, size_t from, size_t to, uint32_t *edges) {
    ps_scan result = {0};
    size_t cells = 0, rows = 0, at = scan_unquoted(dialect, text, from, to, edges, &cells, &rows);
    quote_state state = {.after_separator = at == from || (cells > 0 && edges[cells - 1] == at - 1)};
    while (at < to) {
        block bytes = load_block(text + at);
        uint64_t terminators = block_equals(bytes, dialect.terminator), quotes = block_equals(bytes, '"');
        uint64_t separators = block_equals(bytes, dialect.delimiter) | terminators;
        uint64_t valid = low_mask(to - at);
        separators &= valid;
        result.quoted |= (quotes & valid) != 0;
        if (!apply_quotes(&state, text + at, quotes & valid, valid, &separators)) {
            result.cells = cells;
            result.rows = rows;
            at = scan_slowly(dialect, text, from, at + 64, to, edges, &result);
            cells = result.cells;
            rows = result.rows;
            result.quoted = true;
            state = (quote_state){.after_separator = 1};
            continue;
        }
        state.after_separator = separators >> 63;
        write_places(edges + cells, (uint32_t)at, separators);
        cells += (size_t)__builtin_popcountll(separators);
        rows += (size_t)__builtin_popcountll(separators & terminators);
        at += 64;
    }
    while (cells > 0 && text[edges[cells - 1] & ~PS_MALFORMED_CELL] != dialect.terminator)
        cells--;
    return (ps_scan){cells, rows, cells ? (edges[cells - 1] & ~PS_MALFORMED_CELL) + 1 : from, result.quoted,
                     result.malformed};
}

static ps_scan scan(ps_dialect dialect, const char *text, size_t from, size_t to, uint32_t *edges) {
    return dialect.delimiter == dialect.terminator ? scan_lines(dialect.terminator, text, from, to, edges)
                                                   : scan_cells(dialect, text, from, to, edges);
}
