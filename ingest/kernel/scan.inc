/* Finds the ends of cells. Each stage runs over a step of many blocks before the next begins: so the logic of
 * quotes works on vectors, and the branches on the number of cells wait for nothing. */

/* Where a scan stands. */
typedef struct {
    size_t at;
    uint32_t *next_edge;
    size_t rows;
    bool quoted;
    bool multiline;
    ps_lookahead ahead;
} cursor;

/* At the start of a cell. */
PS_HOT void start_masks(step_masks *step) {
    step->quotes[0] = step->inside[0] = 0;
    step->separators[0] = UINT64_MAX;
}

/* False if the step has no quote. Fills the masks up to a multiple of four. */
PS_HOT bool find_bytes(step_masks *step, ps_dialect dialect, const char *at, size_t size,
                       ps_lookahead *lookahead) {
    const size_t count = step->count = (size + 63) / 64;
    ps_lookahead ahead = *lookahead;
#pragma GCC unroll 2
    for (size_t i = 1; i <= count; i++, at += 64) {
        const block bytes = load_block(at);
        ps_look_ahead(&ahead);
        /* Two masks tell the three bytes apart, and making one is the dearest step. */
        store_either(&step->quotes[i], bytes, '"', dialect.terminator);
        store_either(&step->separators[i], bytes, dialect.delimiter, dialect.terminator);
    }
    *lookahead = ahead;
    step->last_bytes = low_mask(size - 64 * (count - 1));
    if (size < STEP_BYTES) {
        step->quotes[count] &= step->last_bytes;
        step->separators[count] &= step->last_bytes;
        for (size_t i = count; i % 4; i++)
            step->quotes[i + 1] = step->separators[i + 1] = 0;
    }
    four_masks quotes = {0};
    for (size_t i = 1; i <= count; i += 4) {
        FOUR(step->terminators + i) = FOUR(step->quotes + i) & FOUR(step->separators + i);
        quotes |= FOUR(step->quotes + i) ^= FOUR(step->terminators + i);
    }
    return ANY_OF_FOUR(quotes);
}

/* Counting quotes is right only while each opens a cell, closes one or is doubled, and so touches no bare
 * byte. */
PS_HOT bool can_be_counted(step_masks *step, const char *at, bool *multiline) {
    const size_t count = step->count;
    four_masks any = {0}, breaks = {0};
    for (size_t i = 1; i <= count; i += 4) {
        const four_masks quotes = FOUR(step->quotes + i), inside = FOUR(step->inside + i),
                         quotes_before = FOUR(step->quotes + i - 1);
        const four_masks bare = ~(quotes | inside | FOUR(step->separators + i)),
                         bare_before =
                             ~(quotes_before | FOUR(step->inside + i - 1) | FOUR(step->separators + i - 1));
        any |= FOUR(step->suspects + i) =
            ((bare << 1 | bare_before >> 63) & quotes) | ((quotes << 1 | quotes_before >> 63) & bare);
        breaks |= FOUR(step->terminators + i) & inside;
    }
    *multiline |= ANY_OF_FOUR(breaks) != 0;
    if (PS_LIKELY(!ANY_OF_FOUR(any)))
        return true;
    step->suspects[count] &= step->last_bytes;
    /* The '\r' of a CRLF may follow a closing quote. */
    for (size_t i = 1; i <= count; i++, at += 64)
        if (step->suspects[i] &
            ~(block_equals(load_block(at), '\r') & block_equals(load_block(at + 1), '\n')))
            return false;
    return true;
}

#ifdef FEW_PLACES
/* False, with nothing done, where cells are very short. */
PS_HOT bool take_four_blocks(cursor *scan, const step_masks *step, size_t first, bool with_quotes) {
    const four_masks outside = ~(with_quotes ? FOUR(step->inside + first) : (four_masks){0});
    uint64_t separators[4];
    /* Volatile, since a load is cheaper than taking a word out of a vector. */
    volatile uint64_t terminators[4];
    FOUR(separators) = FOUR(step->separators + first) & outside;
    *(volatile four_masks *)terminators = FOUR(step->terminators + first) & outside;
    uint32_t *end = write_few_places(scan->next_edge, (uint32_t)scan->at, separators);
    if (!end)
        return false;
#pragma GCC unroll 4
    for (size_t i = 0; i < 4; i++)
        scan->rows += (size_t)__builtin_popcountll(terminators[i]);
    scan->next_edge = end;
    scan->at += (size_t)4 * 64;
    return true;
}
#else
#define take_four_blocks(scan, step, first, with_quotes) false
#endif

PS_HOT void take_blocks(cursor *scan, const step_masks *step, size_t count, bool with_quotes) {
    size_t i = 1;
    while (i + 3 <= count && take_four_blocks(scan, step, i, with_quotes))
        i += 4;
    for (; i <= count; i++, scan->at += 64) {
        const uint64_t outside = with_quotes ? ~step->inside[i] : UINT64_MAX,
                       separators = step->separators[i] & outside;
        scan->rows += (size_t)__builtin_popcountll(step->terminators[i] & outside);
        write_places(scan->next_edge, (uint32_t)scan->at, separators);
        scan->next_edge += __builtin_popcountll(separators);
    }
}

/* From the start of a cell. Stops short of `to` at a block where a cell may be malformed. */
APART void scan_steps(cursor *scan, ps_dialect dialect, const char *text, size_t to) {
    cursor own = *scan;
    step_masks step;
    start_masks(&step);
    for (bool sure = true; sure && own.at < to;) {
        own.quoted |= find_bytes(&step, dialect, text + own.at, PS_MIN(to - own.at, STEP_BYTES), &own.ahead);
        if (own.quoted) {
            find_inside(step.quotes + 1, step.count, step.inside[0] >> 63, step.inside + 1);
            size_t count = step.count;
            if (!can_be_counted(&step, text + own.at, &own.multiline)) {
                count = sort_out_quotes(&step, dialect, text + scan->at, text + own.at);
                own.multiline = true;
            }
            take_blocks(&own, &step, count, true);
            sure = count == step.count;
            step.inside[0] = step.inside[step.count];
        } else {
            take_blocks(&own, &step, step.count, false);
        }
        step.quotes[0] = step.quotes[step.count];
        step.separators[0] = step.separators[step.count];
    }
    *scan = own;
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

static ps_scan scan_cells(ps_dialect dialect, const char *text, size_t from, size_t to, uint32_t *edges,
                          ps_lookahead *ahead) {
    cursor scan = {.at = from, .next_edge = edges, .ahead = *ahead};
    ps_scan slow = {0};
    for (scan_steps(&scan, dialect, text, to); scan.at < to; scan_steps(&scan, dialect, text, to)) {
        slow.cells = (size_t)(scan.next_edge - edges);
        slow.rows = scan.rows;
        const size_t at = scan_slowly(dialect, text, from, scan.at + 64, to, edges, &slow);
        scan = (cursor){at, edges + slow.cells, slow.rows, true, true, scan.ahead};
    }
    *ahead = scan.ahead;
    size_t cells = (size_t)(scan.next_edge - edges);
    while (cells > 0 && text[edges[cells - 1] & ~PS_MALFORMED_CELL] != dialect.terminator)
        cells--;
    return (ps_scan){cells,       scan.rows,      cells ? (edges[cells - 1] & ~PS_MALFORMED_CELL) + 1 : from,
                     scan.quoted, slow.malformed, scan.multiline};
}

static ps_scan scan(ps_dialect dialect, const char *text, size_t from, size_t to, uint32_t *edges,
                    ps_lookahead *ahead) {
    return dialect.delimiter == dialect.terminator
               ? find_lines(dialect.terminator, text, from, to, edges, ahead, false)
               : scan_cells(dialect, text, from, to, edges, ahead);
}
