#include "ingest/text/cells.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/encoding.h"
#include "ingest/rows/marking.h"
#include "ingest/text/json/syntax.h"

ps_piece ps_text_scan(const ps_text_cells *cells, ps_piece piece, size_t from, size_t to, uint32_t *edges) {
    const ps_dialect dialect = cells->layout->dialect;
    piece.edges = edges;
    edges[0] = (uint32_t)from - 1;
    if (piece.for_templates && cells->layout->syntax == PS_CSV) {
        piece.scan = cells->consumer->kernel->scan_unquoted_lines(dialect.terminator, piece.text, from, to,
                                                                  edges + 1, cells->ahead);
        if (!piece.scan.quoted)
            return piece;
        piece.for_templates = false;
    }
    piece.scan = cells->consumer->kernel->scan(dialect, piece.text, from, to, edges + 1, cells->ahead);
    return piece;
}

void ps_text_take_own(ps_text_cells *cells) {
    size_t start = cells->piece.edges[0] + 1;
    if (cells->text != cells->own_text)
        memcpy(cells->own_text + start, cells->text + start, cells->piece.scan.end - start);
    cells->text = cells->own_text;
}

void ps_text_use_spans(ps_text_cells *cells, size_t field, bool json) {
    const uint32_t *edges = (const uint32_t *)(const void *)cells->spans;
    cells->columns[field] = (ps_column){edges + 2 * field, 2 * PS_ROW_SPANS, json, true};
}

uint64_t ps_text_line(ps_text_cells *cells, ps_span row) {
    uint32_t start = row.before + 1;
    while (cells->layout->syntax != PS_CSV && start < row.after && (uint8_t)cells->text[start] <= ' ')
        start++;
    uint32_t low = PS_MIN(start, cells->counted_to), high = PS_MAX(start, cells->counted_to);
    uint64_t lines = ps_layout_count_lines(cells->layout, cells->consumer->kernel,
                                           (ps_slice){cells->text + low, high - low});
    cells->counted_line += start == high ? lines : -lines;
    cells->counted_to = start;
    return cells->counted_line;
}

/* Whether a CSV row is empty or a repeated header. Stops the file at a header with other columns. */
static bool is_filler(ps_text_cells *cells, ps_span row) {
    if (cells->layout->syntax != PS_CSV)
        return false;
    ps_row_nature nature =
        ps_layout_classify(cells->layout, cells->consumer->names, ps_span_text(cells, row));
    if (nature == PS_ROW_OTHER_HEADER)
        ps_consumer_stop(
            cells->consumer, ps_text_line(cells, row),
            "a second header has other columns than the first. Ingest the joined files one by one");
    return nature != PS_ROW_OF_DATA;
}

static bool is_cut_short(const ps_text_cells *cells, ps_span row, size_t field) {
    const ps_layout *layout = cells->layout;
    return row.after == cells->piece.unterminated_at &&
           (field == PS_WHOLE_ROW || (layout->syntax == PS_CSV && (size_t)layout->header.columns[field] + 1 ==
                                                                      layout->header.column_count));
}

/* A stray quote can swallow thousands of good rows. They must weigh as what they are. */
static uint64_t rows_lost(const ps_text_cells *cells, ps_slice row, ps_reject_kind kind) {
    uint64_t lines = 0;
    for (ps_slice line; kind == PS_REJECT_FORM && ps_next_line(&row, &line);)
        lines += line.size > 0;
    return cells->layout->dialect.terminator == PS_JSON_ROW_END ? 1 : PS_MAX(lines, 1);
}

void ps_text_reject(ps_text_cells *cells, ps_span row, ps_reject_kind kind, size_t field, const char *format,
                    ...) {
    if (is_filler(cells, row))
        return;
    char reason[PS_MESSAGE_BYTES / 2];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    const uint64_t line = ps_text_line(cells, row);
    const ps_slice text = ps_span_text(cells, row);
    if (is_cut_short(cells, row, field))
        ps_consumer_stop(cells->consumer, line,
                         "the file is cut short in this row: %s. Fetch or export it again", reason);
    ps_consumer_reject(cells->consumer, line, text, rows_lost(cells, text, kind), kind, reason);
}

static ps_span whole_row(const ps_text_cells *cells, size_t row) {
    const ps_column *rows = &cells->columns[PS_WHOLE_ROW];
    /* In the scanner's own edges, a row ends where the next begins. */
    return rows->may_be_quoted
               ? ps_span_at(rows, row)
               : (ps_span){rows->edges[row * rows->stride], rows->edges[(row + 1) * rows->stride]};
}

static ps_cell json_cell(ps_text_cells *cells, ps_slice raw) {
    if (raw.size == 0 || raw.data[0] == 'n')
        return (ps_cell){PS_CELL_EMPTY, raw, cells->layout->decimal};
    if (raw.data[0] == '"')
        return (ps_cell){PS_CELL_TEXT, ps_trim(ps_json_unescape(raw, &cells->scratch[0])),
                         cells->layout->decimal};
    return (ps_cell){raw.data[0] == '-' || ps_is_digit(raw.data[0]) ? PS_CELL_TEXT : PS_CELL_NOT_TEXT, raw,
                     PS_DECIMAL_POINT};
}

static ps_cell csv_cell(ps_text_cells *cells, ps_slice raw) {
    bool quoted;
    const ps_slice text = ps_csv_cell_text(raw, &cells->scratch[0], &quoted);
    /* How databases write a null. In quotes these are ordinary text. */
    const bool null =
        !quoted && (ps_slice_is(text, "\\N") || ps_slice_is(text, "NULL") || ps_slice_is(text, "null"));
    return (ps_cell){null ? PS_CELL_EMPTY : PS_CELL_TEXT, text, cells->layout->decimal};
}

static ps_cell cell_of(void *reader, size_t row, size_t field) {
    ps_text_cells *cells = reader;
    const ps_column *column = &cells->columns[field];
    if (!column->edges)
        return (ps_cell){PS_CELL_EMPTY, ps_slice_of(""), cells->layout->decimal};
    ps_cell value =
        (column->json ? json_cell : csv_cell)(cells, ps_span_text(cells, ps_span_at(column, row)));
    /* Judged cell by cell, so that neither chunks nor the split into files can change the outcome. */
    const ps_slice utf8 = ps_utf8_or_1252(value.text, &cells->scratch[1]);
    if (utf8.data != value.text.data)
        value.text = ps_trim(utf8);
    if (value.text.size == 0)
        value.kind = PS_CELL_EMPTY;
    return value;
}

static uint64_t line_of(void *reader, size_t row) {
    return ps_text_line(reader, whole_row(reader, row));
}

static bool is_data(void *reader, size_t row) {
    ps_text_cells *cells = reader;
    const ps_slice time = ps_span_text(cells, ps_span_at(&cells->columns[PS_TIME], row));
    return (time.size > 1 && ps_is_digit(time.data[1])) || !is_filler(cells, whole_row(cells, row));
}

static void reject_row(void *reader, size_t row, ps_reject_kind kind, size_t field, const char *reason) {
    ps_text_reject(reader, whole_row(reader, row), kind, field, "%s", reason);
}

void ps_text_cells_init(ps_text_cells *cells, ps_consumer *consumer) {
    static const ps_row_origin origin = {cell_of, line_of, is_data, reject_row};
    cells->batch.origin = &origin;
    cells->batch.reader = cells;
    cells->consumer = consumer;
    cells->ahead = ps_collector_lookahead(consumer->collector);
    /* Sized for the worst row. Only the pages that are touched take memory. */
    cells->own_text = ps_alloc(PS_TEXT_BYTES, 1);
}

void ps_text_cells_free(ps_text_cells *cells) {
    ps_batch_free(&cells->batch);
    for (size_t i = 0; i < PS_COUNT(cells->scratch); i++)
        ps_buffer_free(&cells->scratch[i]);
    free(cells->own_text);
}

void ps_text_begin_piece(ps_text_cells *cells, ps_piece piece) {
    cells->piece = piece;
    cells->text = piece.text;
    cells->counted_to = piece.edges[0] + 1;
    cells->counted_line = piece.line;
    cells->batch.count = 0;
    cells->extracts_end = PS_EXTRACTS_AT;
}

void ps_text_finish_batch(ps_text_cells *cells) {
    ps_batch_start(&cells->batch);
    if (cells->batch.count > 0)
        cells->consumer->kernel->decode(cells);
    ps_mark_batch(cells->consumer, &cells->batch);
    cells->extracts_end = PS_EXTRACTS_AT;
}
