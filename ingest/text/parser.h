/* One thread's state while it turns rows into marks. A front end (CSV or JSON) finds the cells of a batch of
 * rows. The kernel then decodes the batch a column at a time, and calls cell.c for any cell in an unusual
 * form. Rows that fit a template skip both. */
#ifndef PS_INGEST_TEXT_PARSER_H
#define PS_INGEST_TEXT_PARSER_H

#include "aggregate/collector.h"
#include "ingest/kernel/kernel.h"
#include "ingest/text/json/leap.h"
#include "ingest/text/layout.h"
#include "ingest/worker/spool.h"

enum {
    PS_BATCH_ROWS = PS_MARK_BATCH,
    PS_WHOLE_ROW = PS_FIELDS,
    PS_SPANS,
    PS_DAY_MEMOS = 32,
    PS_MEMO_BYTES = 48
};

/* The parser's text: room for an unfinished row, the chunk, then the values that were dug out of inner JSON.
 */
enum {
    PS_CHUNK_AT = PS_PADDING_BYTES + PS_ROW_MAX_BYTES,
    PS_EXTRACTS_AT = PS_CHUNK_AT + PS_CHUNK_BYTES + PS_PADDING_BYTES,
    PS_MOST_EDGES = PS_EXTRACTS_AT,
    PS_TEXT_BYTES = (1 + PS_FIELDS) * PS_EXTRACTS_AT + PS_PADDING_BYTES
};

/* A cell lies between two places in the text, which are usually its separators. */
typedef struct ps_span {
    uint32_t before;
    uint32_t after;
} ps_span;

/* Row r's cell lies between edges[r * stride] and the edge after it. For plain CSV these are the scanner's
 * own. */
typedef struct {
    const uint32_t *edges; /* NULL if the field is absent. */
    size_t stride;
    bool json;          /* The cells are JSON values. */
    bool may_be_quoted; /* They may have quotes around them, or a '\r' behind. */
} ps_column;

/* Whole rows, as the scanner found them. edges[0] is the place before the first. */
typedef struct {
    const char *text; /* The parser's own, or a mapping with the chunk in the same place. */
    const uint32_t *edges;
    ps_scan scan;
    uint64_t line;
    uint32_t unterminated_at; /* Where a terminator was added at the end of the file, or 0. */
    bool for_templates;       /* The edges are those of lines, not of cells. */
} ps_piece;

typedef struct {
    uint32_t seconds; /* Since some base. */
    uint32_t duration;
} ps_row_time;

/* How much effort goes into templates, by how well they have served. */
typedef struct {
    uint32_t batch_rows;
    size_t batches_to_wait; /* Until the next one is cut. */
    size_t chunks_to_rest;
    size_t next_rest;
} ps_template_pace;

/* What the ISO times of one day, zone and length share, learnt from the first of them. A time matches if each
 * of its bytes, XORed with `text`, is at most `limits`. That leaves the values of the clock's digits. */
typedef struct {
    char text[PS_MEMO_BYTES];
    uint8_t limits[PS_MEMO_BYTES];
    size_t size;
    int64_t midnight;
} ps_day_memo;

static inline size_t ps_day_memo_place(const char *time, size_t size) {
    return ((uint8_t)time[9] + 4 * size) % PS_DAY_MEMOS;
}

typedef struct ps_parser {
    /* Of the batch at hand. They come first, to lie on cache lines. */
    _Alignas(64) ps_mark marks[PS_BATCH_ROWS];
    ps_span spans[PS_BATCH_ROWS][PS_ROW_SPANS];

    const ps_job *job;
    const ps_names *names;
    const ps_kernel *kernel;
    ps_spool *spool;
    ps_collector *collector;
    ps_lookahead *ahead; /* The collector's. */
    char *own_text;

    /* The file at hand. */
    const ps_layout *layout;
    ps_report found;
    uint32_t *epoch_places; /* For each epoch, its place in found.epochs plus one. */
    atomic_uint_fast64_t *kept_rejects;
    ps_buffer rejects;
    ps_error fatal; /* Stops the file. */
    uint64_t fatal_line;
    bool sampling;
    ps_day_memo days[PS_DAY_MEMOS];
    ps_json_automaton automaton;
    ps_leaps leaps;
    ps_row_templates templates;
    ps_template_pace pace;

    /* The piece at hand, and the last place in it whose line was counted. */
    ps_piece piece;
    const char *text;
    uint32_t counted_to;
    uint64_t counted_line;
    uint32_t *misfits;    /* Its lines that no template took. */
    uint32_t *cell_edges; /* Of some of those. */

    /* The batch at hand. */
    size_t count;
    ps_column columns[PS_SPANS];
    uint32_t extracts_end;
    bool dropped[PS_BATCH_ROWS];
    size_t dropped_count;
    bool any_wide;
    int64_t times[PS_BATCH_ROWS];
    uint32_t durations[PS_BATCH_ROWS];
    ps_row_time row_times[PS_BATCH_ROWS];
    ps_buffer rebuilt_players[PS_BATCH_ROWS]; /* Long ids that are not in the text as they stand. */
    ps_buffer scratch[2];
} ps_parser;

ps_parser *ps_parser_create(const ps_job *job, const ps_names *names, const ps_kernel *kernel,
                            ps_spool *spool, ps_aggregator *aggregator);
/* Passes on the marks that it still holds. */
void ps_parser_free(ps_parser *parser);

/* Between these two, all pieces belong to one file. The second moves what was found into `report`. */
void ps_parser_enter(ps_parser *parser, const ps_layout *layout, uint32_t source,
                     atomic_uint_fast64_t *kept_rejects);
void ps_parser_leave(ps_parser *parser, ps_report *report);
/* Gives `piece` the whole rows from `from` on, which starts one. `edges` has room for PS_MOST_EDGES. */
ps_piece ps_parser_scan(const ps_parser *parser, ps_piece piece, size_t from, size_t to, uint32_t *edges);
/* Check `fatal` afterwards. */
void ps_parser_read(ps_parser *parser, ps_piece piece);

/* For the front ends and decoders. */

static inline ps_span ps_span_at(const ps_column *column, size_t row) {
    return (ps_span){column->edges[row * column->stride], column->edges[row * column->stride + 1]};
}

static inline ps_slice ps_span_text(const ps_parser *parser, ps_span span) {
    return (ps_slice){parser->text + span.before + 1, span.after - span.before - 1};
}

/* An absent value. Kernels read around it as around any other. */
#define PS_EMPTY_SPAN ((ps_span){PS_CHUNK_AT, PS_CHUNK_AT + 1})

/* Moves a mapped piece into the parser's own text, where values can be put behind it. Spans stay good. */
void ps_parser_own_text(ps_parser *parser);
/* Points a column at `spans`. */
void ps_parser_use_spans(ps_parser *parser, size_t field, bool json);
/* The whole of a row of the batch. */
ps_span ps_parser_row(const ps_parser *parser, size_t row);
/* The line on which the row starts. Quick for rows near the last one asked for. */
uint64_t ps_parser_line(ps_parser *parser, ps_span row);
/* Counts and keeps a row that could not be read, unless it proves not to be data at all. `field` is the one
 * at fault, or PS_WHOLE_ROW. */
void ps_parser_reject(ps_parser *parser, ps_span row, ps_reject_kind kind, size_t field, const char *format,
                      ...) PS_PRINTF(5, 6);
/* Whether a CSV row is empty or a repeated header. Stops the file at a header with other columns. */
bool ps_parser_ignores(ps_parser *parser, ps_span row);
void ps_parser_stop(ps_parser *parser, ps_span row, const char *format, ...) PS_PRINTF(3, 4);

#endif
