#include "ingest/text/parser.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/encoding.h"
#include "base/memory.h"
#include "ingest/text/csv/rows.h"
#include "ingest/text/json/rows.h"
#include "ingest/text/template/lines.h"

enum { REJECTS_FLUSH_BYTES = 256 << 10 };

ps_parser *ps_parser_create(const ps_job *job, const ps_names *names, const ps_kernel *kernel,
                            ps_spool *spool, ps_aggregator *aggregator) {
    ps_parser *parser = ps_alloc_lines(1, sizeof *parser);
    parser->job = job;
    parser->names = names;
    parser->kernel = kernel;
    parser->spool = spool;
    parser->collector = ps_collector_create(aggregator, kernel->absorb);
    parser->ahead = ps_collector_lookahead(parser->collector);
    /* Sized for the worst row. Only the pages that are touched take memory. */
    parser->own_text = ps_alloc(PS_TEXT_BYTES, 1);
    parser->misfits = ps_alloc(PS_MOST_EDGES, sizeof *parser->misfits);
    parser->cell_edges = ps_alloc(PS_MOST_EDGES, sizeof *parser->cell_edges);
    parser->epoch_places = ps_alloc(PS_EPOCH_LIMIT, sizeof *parser->epoch_places);
    return parser;
}

void ps_parser_free(ps_parser *parser) {
    ps_collector_finish(parser->collector);
    ps_json_automaton_free(&parser->automaton);
    ps_leaps_free(&parser->leaps);
    ps_templates_free(&parser->templates);
    for (size_t i = 0; i < PS_BATCH_ROWS; i++)
        ps_buffer_free(&parser->rebuilt_players[i]);
    for (size_t i = 0; i < PS_COUNT(parser->scratch); i++)
        ps_buffer_free(&parser->scratch[i]);
    ps_buffer_free(&parser->rejects);
    free(parser->misfits);
    free(parser->cell_edges);
    free(parser->epoch_places);
    free(parser->own_text);
    free(parser);
}

void ps_parser_enter(ps_parser *parser, const ps_layout *layout, uint32_t source,
                     atomic_uint_fast64_t *kept_rejects) {
    parser->layout = layout;
    parser->found = (ps_report){.source = source, .facts = {.first_time = INT64_MAX, .last_time = INT64_MIN}};
    parser->kept_rejects = kept_rejects;
    parser->fatal.status = PS_OK;
    /* What was learnt stands for a first row that also left its traces in the file's report. */
    for (size_t i = 0; i < PS_DAY_MEMOS; i++)
        parser->days[i] = (ps_day_memo){.size = SIZE_MAX};
    ps_json_automaton_clear(&parser->automaton);
    ps_leaps_reset(&parser->leaps);
    ps_lines_reset(parser);
}

static void flush_rejects(ps_parser *parser) {
    if (parser->rejects.size)
        ps_spool_add(parser->spool, PS_SPOOL_REJECTS, 0, 0, ps_buffer_slice(&parser->rejects));
    ps_buffer_clear(&parser->rejects);
}

void ps_parser_leave(ps_parser *parser, ps_report *report) {
    flush_rejects(parser);
    for (size_t i = 0; i < parser->found.epoch_count; i++)
        parser->epoch_places[parser->found.epochs[i].epoch] = 0;
    ps_report_absorb(report, &parser->found);
}

ps_piece ps_parser_scan(const ps_parser *parser, ps_piece piece, size_t from, size_t to, uint32_t *edges) {
    const ps_dialect dialect = parser->layout->dialect;
    piece.edges = edges;
    edges[0] = (uint32_t)from - 1;
    if (piece.for_templates && parser->layout->syntax == PS_CSV) {
        piece.scan = parser->kernel->scan_unquoted_lines(dialect.terminator, piece.text, from, to, edges + 1,
                                                         parser->ahead);
        if (!piece.scan.quoted)
            return piece;
        piece.for_templates = false;
    }
    piece.scan = parser->kernel->scan(dialect, piece.text, from, to, edges + 1, parser->ahead);
    return piece;
}

void ps_parser_read(ps_parser *parser, ps_piece piece) {
    parser->piece = piece;
    parser->text = piece.text;
    parser->counted_to = piece.edges[0] + 1;
    parser->counted_line = piece.line;
    parser->count = 0;
    parser->extracts_end = PS_EXTRACTS_AT;
    if (piece.for_templates)
        ps_lines_read(parser);
    else if (parser->layout->syntax == PS_CSV)
        ps_csv_read_rows(parser);
    else
        ps_json_read_rows(parser);
}

void ps_parser_own_text(ps_parser *parser) {
    size_t start = parser->piece.edges[0] + 1;
    if (parser->text != parser->own_text)
        memcpy(parser->own_text + start, parser->text + start, parser->piece.scan.end - start);
    parser->text = parser->own_text;
}

void ps_parser_use_spans(ps_parser *parser, size_t field, bool json) {
    const uint32_t *edges = (const uint32_t *)(const void *)parser->spans;
    parser->columns[field] = (ps_column){edges + 2 * field, 2 * PS_ROW_SPANS, json, true};
}

ps_span ps_parser_row(const ps_parser *parser, size_t row) {
    const ps_column *rows = &parser->columns[PS_WHOLE_ROW];
    /* In the scanner's own edges, a row ends where the next begins. */
    return rows->may_be_quoted
               ? ps_span_at(rows, row)
               : (ps_span){rows->edges[row * rows->stride], rows->edges[(row + 1) * rows->stride]};
}

uint64_t ps_parser_line(ps_parser *parser, ps_span row) {
    uint32_t start = row.before + 1;
    while (parser->layout->syntax != PS_CSV && start < row.after && (uint8_t)parser->text[start] <= ' ')
        start++;
    uint32_t low = PS_MIN(start, parser->counted_to), high = PS_MAX(start, parser->counted_to);
    uint64_t lines =
        ps_layout_count_lines(parser->layout, parser->kernel, (ps_slice){parser->text + low, high - low});
    parser->counted_line += start == high ? lines : -lines;
    parser->counted_to = start;
    return parser->counted_line;
}

void ps_parser_stop(ps_parser *parser, ps_span row, const char *format, ...) {
    /* Rows are not read in order. */
    uint64_t line = ps_parser_line(parser, row);
    if (parser->fatal.status != PS_OK && parser->fatal_line <= line)
        return;
    char message[PS_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    ps_error_set(&parser->fatal, PS_BAD_INPUT, "%s", message);
    parser->fatal_line = line;
}

bool ps_parser_ignores(ps_parser *parser, ps_span row) {
    if (parser->layout->syntax != PS_CSV)
        return false;
    ps_row_nature nature = ps_layout_classify(parser->layout, parser->names, ps_span_text(parser, row));
    if (nature == PS_ROW_OTHER_HEADER)
        ps_parser_stop(
            parser, row,
            "a second header has other columns than the first. Ingest the joined files one by one");
    return nature != PS_ROW_OF_DATA;
}

static bool is_cut_short(const ps_parser *parser, ps_span row, size_t field) {
    const ps_layout *layout = parser->layout;
    return row.after == parser->piece.unterminated_at &&
           (field == PS_WHOLE_ROW || (layout->syntax == PS_CSV && (size_t)layout->header.columns[field] + 1 ==
                                                                      layout->header.column_count));
}

/* A stray quote can swallow thousands of good rows. They must weigh as what they are. */
static uint64_t rows_lost(const ps_parser *parser, ps_slice row, ps_reject_kind kind) {
    uint64_t lines = 0;
    for (ps_slice line; kind == PS_REJECT_FORM && ps_next_line(&row, &line);)
        lines += line.size > 0;
    return parser->layout->dialect.terminator == PS_JSON_ROW_END ? 1 : PS_MAX(lines, 1);
}

void ps_parser_reject(ps_parser *parser, ps_span row, ps_reject_kind kind, size_t field, const char *format,
                      ...) {
    if (ps_parser_ignores(parser, row))
        return;
    char reason[PS_MESSAGE_BYTES / 2];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    if (is_cut_short(parser, row, field))
        ps_parser_stop(parser, row, "the file is cut short in this row: %s. Fetch or export it again",
                       reason);

    ps_reject reject = {parser->found.source, 0, ps_slice_of(reason), ps_span_text(parser, row)};
    uint64_t lost = rows_lost(parser, reject.row, kind);
    parser->found.facts.counts.rows += lost;
    parser->found.facts.counts.rejected += lost;
    parser->found.rejected_by[kind] += lost;
    if ((*parser->kept_rejects)++ >= PS_MAX_KEPT_REJECTS)
        return;
    reject.line = ps_parser_line(parser, row);
    ps_encode(ps_reject_codec, &reject, &parser->rejects);
    if (parser->rejects.size >= REJECTS_FLUSH_BYTES)
        flush_rejects(parser);
}
