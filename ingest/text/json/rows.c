#include "ingest/text/json/rows.h"

#include "base/memory.h"
#include "ingest/rows/batch.h"
#include "ingest/text/json/walk.h"

static void use_spans(ps_parser *parser) {
    for (size_t field = 0; field < PS_FIELDS; field++)
        parser->columns[field].edges = NULL;
    for (size_t i = 0; i < parser->names->count; i++)
        ps_parser_use_spans(parser, parser->names->items[i].field, true);
    ps_parser_use_spans(parser, PS_WHOLE_ROW, true);
}

static void clear_fields(ps_span *spans) {
#pragma GCC unroll 8
    for (size_t field = 0; field < PS_FIELDS; field++)
        spans[field] = PS_EMPTY_SPAN;
}

/* False if it is no row of the batch after all. */
static bool walk(ps_parser *parser, size_t row) {
    clear_fields(parser->spans[row]);
    return ps_json_walk_row(parser, parser->spans[row][PS_WHOLE_ROW], parser->spans[row]);
}

/* Returns one bit for each row from `first` on that is to be left out. */
static uint64_t find_fields(ps_parser *parser, size_t first, size_t count, bool as_sample) {
    uint64_t left = UINT64_MAX >> (PS_MATCH_ROWS - count), left_out = 0;
    /* One walk may teach the structure of many rows, but matching again after each would be quadratic. */
    for (unsigned matches = as_sample ? 0 : 4, is_worth = true; left; left &= left - 1) {
        if (matches > 0 && is_worth) {
            matches--;
            left &= ~parser->kernel->match_automaton(parser, first, left);
        }
        if (!left)
            break;
        const size_t known = parser->automaton.step_count;
        if (!walk(parser, first + (size_t)__builtin_ctzll(left)))
            left_out |= left & -left;
        is_worth = parser->automaton.step_count > known;
    }
    return left_out;
}

void ps_json_finish_lines(ps_parser *parser) {
    const bool sampled = ps_leaps_want_sample(&parser->leaps, &parser->automaton, parser->count);
    size_t kept = 0;
    use_spans(parser);
    for (size_t first = 0; first < parser->count; first += PS_MATCH_ROWS) {
        const size_t count = PS_MIN(parser->count - first, PS_MATCH_ROWS);
        const uint64_t left_out = find_fields(parser, first, count, sampled && first == 0);
        if (sampled && first == 0)
            ps_leaps_plan(&parser->leaps, &parser->automaton);
        if (kept == first && !left_out) {
            kept += count;
            continue;
        }
        for (size_t i = 0; i < count; i++)
            if (!(left_out >> i & 1))
                memmove(parser->spans[kept++], parser->spans[first + i], sizeof *parser->spans);
    }
    parser->count = kept;
    ps_batch_finish(parser);
}

void ps_json_add_lines(ps_parser *parser, const uint32_t *edges, const uint32_t *last) {
    while (edges < last) {
        const size_t count = PS_MIN(PS_BATCH_ROWS, parser->count + (size_t)(last - edges));
        for (size_t row = parser->count; row < count; row++, edges++) {
            clear_fields(parser->spans[row]);
            parser->spans[row][PS_WHOLE_ROW] = (ps_span){edges[0], edges[1]};
        }
        parser->count = count;
        if (count == PS_BATCH_ROWS)
            ps_json_finish_lines(parser);
    }
}

void ps_json_walk_line(ps_parser *parser, const uint32_t *edges) {
    use_spans(parser);
    parser->spans[0][PS_WHOLE_ROW] = (ps_span){edges[0], edges[1]};
    parser->count = walk(parser, 0);
}

void ps_json_read_rows(ps_parser *parser) {
    ps_json_add_lines(parser, parser->piece.edges, parser->piece.edges + parser->piece.scan.rows);
    ps_json_finish_lines(parser);
}
