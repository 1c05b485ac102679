#include "ingest/text/json/rows.h"

#include <string.h>

#include "base/memory.h"
#include "ingest/rows/batch.h"
#include "ingest/text/json/hits.h"
#include "ingest/text/json/walk.h"

void ps_json_reader_reset(ps_json_reader *json) {
    ps_json_automaton_clear(&json->automaton);
    json->automaton.wants_inner_strings = json->automaton.is_scattered = false;
    json->automaton.census.stage = PS_CENSUS_NONE;
    json->automaton.unlearnt_rows = 0;
    ps_leaps_reset(&json->leaps);
}

void ps_json_reader_free(ps_json_reader *json) {
    ps_json_automaton_free(&json->automaton);
    ps_leaps_free(&json->leaps);
    ps_buffer_free(&json->copy);
}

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

static bool walk_line(void *reader, size_t row) {
    ps_json_reader *json = reader;
    ps_text_cells *cells = json->cells;
    clear_fields(cells->spans[row]);
    return ps_json_walk_row(cells, &json->automaton, cells->spans[row][PS_WHOLE_ROW], cells->spans[row]);
}

/* Returns one bit for each row from `first` on that is to be left out. */
static uint64_t find_fields(ps_json_reader *json, ps_json_walker *walk, void *context, size_t first,
                            size_t count, bool as_sample) {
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
        if (!walk(context, first + (size_t)__builtin_ctzll(left)))
            left_out |= left & -left;
        is_worth = json->automaton.step_count > known;
    }
    return left_out;
}

void ps_json_find_fields(ps_json_reader *json, ps_json_walker *walk, void *context,
                         uint64_t left_out[PS_BATCH_ROWS / PS_MATCH_ROWS]) {
    const size_t count = json->cells->batch.count;
    const bool sampled = ps_leaps_want_sample(&json->leaps, &json->automaton, count);
    for (size_t first = 0; first < count; first += PS_MATCH_ROWS) {
        left_out[first / PS_MATCH_ROWS] = find_fields(
            json, walk, context, first, PS_MIN(count - first, PS_MATCH_ROWS), sampled && first == 0);
        if (sampled && first == 0)
            ps_leaps_plan(&json->leaps, &json->automaton);
    }
}

static void close_inner_strings(ps_text_cells *cells) {
    ps_text_take_own(cells);
    for (size_t row = 0; row < cells->batch.count; row++) {
        for (ps_span *span = cells->spans[row]; span < cells->spans[row] + PS_FIELDS; span++) {
            if (!ps_slice_ends(ps_span_text(cells, *span), "\\"))
                continue;
            *span = ps_extract(cells, 0, ps_span_text(cells, *span));
            if (ps_slice_ends(ps_span_text(cells, *span), "\\"))
                cells->own_text[span->before + 1] = cells->own_text[span->after - 1] = '"';
        }
    }
}

void ps_json_finish_lines(ps_json_reader *json) {
    ps_text_cells *cells = json->cells;
    uint64_t left_out[PS_BATCH_ROWS / PS_MATCH_ROWS] = {0}, any = 0;
    use_spans(cells);
    ps_json_find_fields(json, walk_line, json, left_out);
    for (size_t i = 0; i < PS_COUNT(left_out); i++)
        any |= left_out[i];
    size_t kept = any ? 0 : cells->batch.count;
    for (size_t row = kept; row < cells->batch.count; row++)
        if (!(left_out[row / PS_MATCH_ROWS] >> row % PS_MATCH_ROWS & 1))
            memmove(cells->spans[kept++], cells->spans[row], sizeof *cells->spans);
    cells->batch.count = kept;
    if (json->automaton.wants_inner_strings)
        close_inner_strings(cells);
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
    cells->batch.count = walk_line(json, 0);
}

void ps_json_read_rows(ps_json_reader *json) {
    ps_text_cells *cells = json->cells;
    if (cells->piece.is_overlong)
        ps_json_walk_line(json, cells->piece.edges);
    else
        ps_json_add_lines(json, cells->piece.edges, cells->piece.edges + cells->piece.scan.rows);
    ps_json_finish_lines(json);
}
