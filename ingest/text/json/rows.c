#include "ingest/text/json/rows.h"

#include <string.h>

#include "base/memory.h"
#include "ingest/rows/batch.h"
#include "ingest/text/json/walk.h"

static void use_spans(ps_text_cells *cells) {
    for (size_t field = 0; field < PS_FIELDS; field++)
        cells->columns[field].edges = NULL;
    for (size_t i = 0; i < cells->consumer->names->count; i++)
        ps_text_use_spans(cells, cells->consumer->names->items[i].field, true);
    ps_text_use_spans(cells, PS_WHOLE_ROW, true);
}

static void clear_fields(ps_span *spans) {
#pragma GCC unroll 8
    for (size_t field = 0; field < PS_FIELDS; field++)
        spans[field] = PS_EMPTY_SPAN;
}

/* False if it is no row of the batch after all. */
static bool walk(ps_json_reader *json, size_t row) {
    ps_text_cells *cells = json->cells;
    clear_fields(cells->spans[row]);
    return ps_json_walk_row(cells, &json->automaton, cells->spans[row][PS_WHOLE_ROW], cells->spans[row]);
}

/* Returns one bit for each row from `first` on that is to be left out. */
static uint64_t find_fields(ps_json_reader *json, size_t first, size_t count, bool as_sample) {
    ps_text_cells *cells = json->cells;
    uint64_t left = UINT64_MAX >> (PS_MATCH_ROWS - count), left_out = 0;
    /* One walk may teach the structure of many rows, but matching again after each would be quadratic. */
    for (unsigned matches = as_sample ? 0 : 4, is_worth = true; left; left &= left - 1) {
        if (matches > 0 && is_worth) {
            matches--;
            left &= ~cells->consumer->kernel->match_automaton(cells, &json->automaton, first, left);
        }
        if (!left)
            break;
        const size_t known = json->automaton.step_count;
        if (!walk(json, first + (size_t)__builtin_ctzll(left)))
            left_out |= left & -left;
        is_worth = json->automaton.step_count > known;
    }
    return left_out;
}

void ps_json_finish_lines(ps_json_reader *json) {
    ps_text_cells *cells = json->cells;
    const bool sampled = ps_leaps_want_sample(&json->leaps, &json->automaton, cells->batch.count);
    size_t kept = 0;
    use_spans(cells);
    for (size_t first = 0; first < cells->batch.count; first += PS_MATCH_ROWS) {
        const size_t count = PS_MIN(cells->batch.count - first, PS_MATCH_ROWS);
        const uint64_t left_out = find_fields(json, first, count, sampled && first == 0);
        if (sampled && first == 0)
            ps_leaps_plan(&json->leaps, &json->automaton);
        if (kept == first && !left_out) {
            kept += count;
            continue;
        }
        for (size_t i = 0; i < count; i++)
            if (!(left_out >> i & 1))
                memmove(cells->spans[kept++], cells->spans[first + i], sizeof *cells->spans);
    }
    cells->batch.count = kept;
    ps_text_finish_batch(cells);
}

void ps_json_add_lines(ps_json_reader *json, const uint32_t *edges, const uint32_t *last) {
    ps_text_cells *cells = json->cells;
    while (edges < last) {
        const size_t count = PS_MIN(PS_BATCH_ROWS, cells->batch.count + (size_t)(last - edges));
        for (size_t row = cells->batch.count; row < count; row++, edges++) {
            clear_fields(cells->spans[row]);
            cells->spans[row][PS_WHOLE_ROW] = (ps_span){edges[0], edges[1]};
        }
        cells->batch.count = count;
        if (count == PS_BATCH_ROWS)
            ps_json_finish_lines(json);
    }
}

void ps_json_walk_line(ps_json_reader *json, const uint32_t *edges) {
    ps_text_cells *cells = json->cells;
    use_spans(cells);
    cells->spans[0][PS_WHOLE_ROW] = (ps_span){edges[0], edges[1]};
    cells->batch.count = walk(json, 0);
}

void ps_json_read_rows(ps_json_reader *json) {
    ps_text_cells *cells = json->cells;
    if (cells->piece.is_overlong)
        ps_json_walk_line(json, cells->piece.edges);
    else
        ps_json_add_lines(json, cells->piece.edges, cells->piece.edges + cells->piece.scan.rows);
    ps_json_finish_lines(json);
}
