#include "ingest/text/template/lines.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "ingest/rows/batch.h"
#include "ingest/rows/marking.h"
#include "ingest/text/csv/rows.h"
#include "ingest/text/json/rows.h"

enum {
    /* Cutting a template costs as much as reading a few hundred rows. */
    BATCHES_AFTER_FAILED_CUT = 32,
    MOST_CHUNKS_OF_REST = 256,
    FEWEST_ROWS_TO_JUDGE = 2 * PS_BATCH_ROWS
};

void ps_lines_init(ps_template_reader *lines, ps_json_reader *json) {
    lines->cells = json->cells;
    lines->json = json;
    lines->misfits = ps_alloc(PS_MOST_EDGES, sizeof *lines->misfits);
    lines->cell_edges = ps_alloc(PS_MOST_EDGES, sizeof *lines->cell_edges);
}

void ps_lines_free(ps_template_reader *lines) {
    ps_templates_free(&lines->templates);
    free(lines->misfits);
    free(lines->cell_edges);
}

void ps_lines_reset(ps_template_reader *lines) {
    ps_text_cells *cells = lines->cells;
    const ps_layout *layout = cells->layout;
    ps_templates_clear(&lines->templates);
    lines->templates.keyed_by_commas = lines->templates.checks_ids = false;
    lines->templates.comma = (char)(layout->syntax == PS_CSV ? layout->dialect.delimiter : ',');
    lines->pace = (ps_template_pace){.batch_rows = 1};
    if (layout->has_inner_json || cells->consumer->job->input.games.names.count > 0 ||
        ps_time_format_is_pattern(cells->consumer->job->input.time_format))
        lines->pace.chunks_to_rest = SIZE_MAX;
}

bool ps_lines_wanted(ps_template_reader *lines) {
    if (lines->pace.chunks_to_rest == 0)
        return true;
    lines->pace.chunks_to_rest--;
    return false;
}

void ps_lines_check_ids(ps_template_reader *lines) {
    ps_templates_clear(&lines->templates);
    lines->templates.checks_ids = lines->templates.keyed_by_commas = true;
    lines->pace.lacked_check = false;
}

static void give_up(ps_template_reader *lines) {
    const ps_row_templates *set = &lines->templates;
    ps_template_pace *pace = &lines->pace;
    /* The check slows every row, so it waits for a second poor chunk. The first may have gone on learning. */
    if (pace->next_rest > 0 && pace->lacked_check &&
        (set->count == 0 || set->form.player_tag == PS_TAG_LIMIT))
        ps_lines_check_ids(lines);
    pace->chunks_to_rest = pace->next_rest;
    pace->next_rest = PS_MIN(2 * pace->next_rest + 1, MOST_CHUNKS_OF_REST);
}

static void add_lines(ps_template_reader *lines, const uint32_t *edges, const uint32_t *last) {
    if (lines->cells->layout->syntax == PS_CSV)
        ps_csv_add_lines(lines->cells, edges, last, lines->cell_edges);
    else
        ps_json_add_lines(lines->json, edges, last);
}

static bool same_form(ps_row_form a, ps_row_form b) {
    return a.time_base == b.time_base && a.player_tag == b.player_tag && a.is_clock == b.is_clock &&
           a.has_duration == b.has_duration;
}

/* Templates give way to a new one only if they left many rows of the last batch. False if it is not kept. */
static bool keep(ps_template_reader *lines, ps_slice row, const ps_row_template *row_template,
                 ps_row_form form, size_t misfits, size_t rows) {
    ps_text_cells *cells = lines->cells;
    ps_row_templates *set = &lines->templates;
    if (set->count > 0 && !same_form(set->form, form)) {
        if (misfits * 4 < rows * 3)
            return false;
        ps_templates_clear(set);
    }
    if (set->by_key[cells->consumer->kernel->template_key(set, row)] || set->count == PS_MOST_TEMPLATES) {
        if (misfits * 16 < rows)
            return false;
        if (!set->keyed_by_commas || set->count == PS_MOST_TEMPLATES)
            ps_templates_clear(set);
        set->keyed_by_commas = true;
    }
    const size_t key = cells->consumer->kernel->template_key(set, row);
    const bool is_new = !set->by_key[key];
    set->form = form;
    ps_templates_put(set, key, row_template, row.size);
    for (size_t at = 0; cells->layout->syntax != PS_CSV && at < row.size; at++)
        set->avoids_backslash |= ps_template_admits(row_template, at, '\\') &&
                                 ((form.player_tag == PS_TAG_LIMIT && !set->checks_ids) ||
                                  at - row_template->player_at >= row_template->player_size);
    return is_new;
}

/* Reads one row through the front end, and cuts its template. False unless that filled a gap. */
static bool learn(ps_template_reader *lines, const uint32_t *edges, size_t misfits, size_t rows) {
    ps_text_cells *cells = lines->cells;
    const bool csv = cells->layout->syntax == PS_CSV, checks_ids = lines->templates.checks_ids;
    lines->pace.lacked_check = false;
    if (csv)
        add_lines(lines, edges, edges + 1);
    else
        ps_json_walk_line(lines->json, edges);
    const bool is_row = cells->batch.count == 1;
    (csv ? ps_csv_finish_batch : ps_text_finish_batch)(cells);
    const ps_slice row = ps_span_text(cells, (ps_span){edges[0], edges[1]});
    if (!is_row || cells->batch.dropped[0] || row.size >= PS_TEMPLATE_BYTES ||
        (!csv && (lines->json->automaton.value_count == 0 || memchr(row.data, '\\', row.size))))
        return false;
    ps_row_template row_template;
    ps_row_form form;
    if (csv)
        ps_template_of_csv(&row_template, row, &cells->layout->header);
    else
        ps_template_of_json(&row_template, row, lines->json->automaton.values,
                            lines->json->automaton.value_count);
    const ps_kernel *kernel = cells->consumer->kernel;
    if (kernel->cut_template(cells, row, checks_ids, &row_template, &form))
        return keep(lines, row, &row_template, form, misfits, rows);
    lines->pace.lacked_check = !checks_ids && kernel->cut_template(cells, row, true, &row_template, &form);
    return false;
}

/* As a kernel's read_templated. */
static size_t read_fitting(ps_template_reader *lines, uint32_t first, uint32_t last, uint32_t *misfits) {
    const ps_kernel *kernel = lines->cells->consumer->kernel;
    if (lines->templates.count == 0)
        return SIZE_MAX;
    if (lines->pace.all_fitted && kernel->read_by_size &&
        kernel->read_by_size(lines->cells, &lines->templates, first, last))
        return 0;
    return kernel->read_templated(lines->cells, &lines->templates, first, last, misfits);
}

/* Lists in `misfits` the lines from `first` to `last` that are still to be read, and returns their count. */
static size_t read_batch(ps_template_reader *lines, uint32_t first, uint32_t last, uint32_t *misfits) {
    ps_text_cells *cells = lines->cells;
    ps_template_pace *pace = &lines->pace;
    ps_batch_start(&cells->batch);
    size_t count = read_fitting(lines, first, last, misfits);
    if (count == SIZE_MAX ||
        !ps_mark_row_times(cells->consumer, &cells->batch, last - first - count, lines->templates.form)) {
        count = last - first;
        for (uint32_t i = 0; i < count; i++)
            misfits[i] = first + i;
    }
    pace->all_fitted = count == 0;
    pace->batches_to_wait -= pace->batches_to_wait > 0;
    if (count == 0 || pace->batches_to_wait > 0)
        return count;
    if (!learn(lines, cells->piece.edges + misfits[count - 1], count, last - first))
        pace->batches_to_wait = BATCHES_AFTER_FAILED_CUT * (last - first) / PS_BATCH_ROWS;
    else if (count * 8 > last - first)
        pace->batch_rows = PS_MIN(pace->batch_rows, 8);
    return count - 1;
}

void ps_lines_read(ps_template_reader *lines) {
    ps_text_cells *cells = lines->cells;
    const uint32_t *edges = cells->piece.edges, rows = (uint32_t)cells->piece.scan.rows;
    ps_template_pace *pace = &lines->pace;
    uint32_t *misfits = lines->misfits;
    size_t count = 0;
    for (uint32_t first = 0, last; first < rows; first = last) {
        last = PS_MIN(rows, first + pace->batch_rows);
        pace->batch_rows = PS_MIN(2 * pace->batch_rows, PS_BATCH_ROWS);
        count += read_batch(lines, first, last, misfits + count);
    }
    for (size_t start = 0, end = 1; start < count; start = end++) {
        while (end < count && misfits[end] == misfits[end - 1] + 1)
            end++;
        add_lines(lines, edges + misfits[start], edges + misfits[end - 1] + 1);
    }
    if (cells->layout->syntax == PS_CSV)
        ps_csv_finish_batch(cells);
    else
        ps_json_finish_lines(lines->json);
    if (count * 3 <= rows)
        pace->next_rest = rows < FEWEST_ROWS_TO_JUDGE ? pace->next_rest : 0;
    else if (rows >= FEWEST_ROWS_TO_JUDGE || cells->piece.scan.end - edges[0] > PS_CHUNK_BYTES / 2)
        give_up(lines);
}
