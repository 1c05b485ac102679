#include "ingest/chunk.h"

#include <inttypes.h>
#include <stdlib.h>

#include "engine/base/memory.h"
#include "ingest/stream/foreign.h"

enum { MOST_EDGES = PS_ROW_MAX_BYTES + PS_CHUNK_BYTES + PS_PADDING_BYTES, SPINS_BEFORE_SLEEP = 1 << 16 };

typedef struct {
    uint64_t number;
    size_t size;
    bool last;
    ps_piece first_row; /* The row that began in an earlier chunk. */
    ps_piece rest;
} chunk;

static void fail_at(ps_reading_file *file, uint64_t number, const ps_error *error) {
    pthread_mutex_lock(&file->turn_lock);
    if (number < file->failed_chunk) {
        file->failed_chunk = number;
        file->error = *error;
    }
    file->exhausted = true;
    pthread_cond_broadcast(&file->turn_changed);
    pthread_mutex_unlock(&file->turn_lock);
}

static ps_status read_head(ps_reading_file *file, const char *name, const ps_job *job, const ps_names *names,
                           ps_error *error) {
    ps_slice head;
    PS_TRY(ps_stream_peek(file->stream, PS_HEAD_BYTES, &head, error));
    PS_TRY(ps_refuse_foreign(head, name, error));
    PS_TRY(
        ps_layout_detect(head, head.size < PS_HEAD_BYTES, job, names, &file->layout, &file->report, error));
    for (const ps_stream *layer = file->stream; layer->name; layer = layer->inner)
        ps_buffer_printf(&file->report.format, ", in %s", layer->name);
    ps_kernel_scalar.digest((ps_slice){head.data, file->layout.body_offset}, UINT64_MAX,
                            file->report.facts.digest);
    ps_stream_skip(file->stream, file->layout.body_offset);
    file->line = file->layout.body_line;
    return PS_OK;
}

ps_reading_file *ps_chunks_open(int fd, const char *name, uint32_t source, const ps_job *job,
                                const ps_names *names, atomic_uint_fast64_t *progress_bytes) {
    ps_reading_file *file = ps_alloc(1, sizeof *file);
    pthread_mutex_init(&file->read_lock, NULL);
    pthread_mutex_init(&file->turn_lock, NULL);
    pthread_cond_init(&file->turn_changed, NULL);
    file->failed_chunk = UINT64_MAX;
    file->report.source = source;
    ps_error error;
    if (ps_stream_open(fd, progress_bytes, &file->stream, &error) != PS_OK ||
        read_head(file, name, job, names, &error) != PS_OK)
        fail_at(file, 0, &error);
    return file;
}

void ps_chunks_close(ps_reading_file *file) {
    ps_stream_close(file->stream);
    free(file->layout.header_text);
    ps_buffer_free(&file->unfinished);
    ps_report_free(&file->report);
    pthread_mutex_destroy(&file->read_lock);
    pthread_mutex_destroy(&file->turn_lock);
    pthread_cond_destroy(&file->turn_changed);
    free(file);
}

uint32_t *ps_chunks_alloc_edges(void) {
    return ps_alloc((size_t)2 * MOST_EDGES, sizeof(uint32_t));
}

/* A plain file is read outside the lock. Anything else is read, and decompressed, by one thread at a time,
 * while the others parse. False when no chunk is left. */
static bool fetch(ps_reading_file *file, char *bytes, size_t most, chunk *taken) {
    bool framed = file->layout.dialect.terminator == PS_JSON_ROW_END;
    bool in_parallel = !framed && ps_stream_is_plain_file(file->stream);
    ps_error error;
    ps_status status = PS_OK;
    pthread_mutex_lock(&file->read_lock);
    bool any = !file->exhausted;
    if (any) {
        *taken = (chunk){.number = file->next_chunk++};
        if (in_parallel)
            taken->size = PS_MIN(most, ps_stream_remaining(file->stream) - taken->number * most);
        else
            status = ps_stream_read(file->stream, bytes, most, &taken->size, &error);
        taken->last = taken->size < most;
        if (status == PS_OK && framed)
            status =
                ps_frame_rows(&file->frame, file->layout.syntax, bytes, taken->size, taken->last, &error);
        if (taken->last || status != PS_OK)
            file->exhausted = true;
    }
    pthread_mutex_unlock(&file->read_lock);
    if (any && in_parallel)
        status = ps_stream_read_at(file->stream, taken->number * most, bytes, taken->size, &error);
    if (status != PS_OK)
        fail_at(file, taken->number, &error);
    return any && status == PS_OK;
}

static ps_piece scan_piece(const ps_parser *parser, size_t from, size_t to, uint32_t *edges) {
    edges[0] = (uint32_t)from - 1;
    return (ps_piece){edges, parser->kernel->scan(parser->layout->dialect, parser->text, from, to, edges + 1),
                      0, 0};
}

static uint64_t lines_in(const ps_parser *parser, const ps_piece *piece) {
    if (!piece->scan.multiline && parser->layout->dialect.terminator != PS_JSON_ROW_END)
        return piece->scan.rows;
    ps_span whole = {piece->edges[0], (uint32_t)piece->scan.end};
    return ps_layout_count_lines(parser->layout, parser->kernel, ps_span_text(parser, whole));
}

/* False if an earlier chunk has failed. */
static bool await_turn(ps_reading_file *file, uint64_t number) {
    for (int spins = 0; spins < SPINS_BEFORE_SLEEP; spins++)
        if (file->turn == number)
            return true;
    pthread_mutex_lock(&file->turn_lock);
    while (file->turn != number && file->failed_chunk > number)
        pthread_cond_wait(&file->turn_changed, &file->turn_lock);
    pthread_mutex_unlock(&file->turn_lock);
    return file->turn == number;
}

static ps_status pass_turn(ps_reading_file *file, const chunk *taken, ps_slice unfinished, ps_error *error) {
    bool csv = file->layout.syntax == PS_CSV;
    if (taken->last && unfinished.size > 0)
        return ps_fail(error, PS_BAD_INPUT,
                       "line %" PRIu64
                       ": a quote is never closed, so the file is cut short or the quote is stray. "
                       "Export it again, or remove the quote",
                       file->line);
    if (unfinished.size > PS_ROW_MAX_BYTES)
        return ps_fail(
            error, PS_BAD_INPUT, "line %" PRIu64 ": the row is longer than the limit of %d MiB. %s",
            file->line, PS_ROW_MAX_BYTES >> 20,
            csv ? "Look for a quote that is never closed" : "Write one object a line, or one array of them");
    ps_buffer_clear(&file->unfinished);
    ps_buffer_add_slice(&file->unfinished, unfinished);
    pthread_mutex_lock(&file->turn_lock);
    file->turn = taken->number + 1;
    pthread_cond_broadcast(&file->turn_changed);
    pthread_mutex_unlock(&file->turn_lock);
    return PS_OK;
}

/* Finds the chunk's whole rows. False after a fault, in this chunk or an earlier one. */
static bool find_rows(ps_reading_file *file, ps_parser *parser, chunk *taken, uint32_t *edges) {
    char *text = parser->text, terminator = file->layout.dialect.terminator;
    size_t end = PS_CHUNK_AT + taken->size;
    if (taken->last)
        text[end++] = terminator;
    text[end] = '\0';
    const char *first_break = memchr(text + PS_CHUNK_AT, terminator, end - PS_CHUNK_AT);
    size_t guess = first_break ? (size_t)(first_break - text) + 1 : end;
    taken->rest = scan_piece(parser, guess, end, edges);
    uint64_t lines = lines_in(parser, &taken->rest);
    if (!await_turn(file, taken->number))
        return false;

    size_t start = PS_CHUNK_AT - file->unfinished.size;
    memcpy(text + start, ps_buffer_text(&file->unfinished), file->unfinished.size);
    taken->first_row = scan_piece(parser, start, guess, edges + MOST_EDGES);
    if (taken->first_row.scan.end != guess) {
        taken->rest = scan_piece(parser, start, end, edges);
        lines = lines_in(parser, &taken->rest);
    }
    taken->first_row.line = file->line;
    taken->rest.line = file->line + lines_in(parser, &taken->first_row);
    file->line = taken->rest.line + lines;
    taken->first_row.unterminated_at = taken->rest.unterminated_at = taken->last ? (uint32_t)end - 1 : 0;
    ps_error error;
    if (pass_turn(file, taken, (ps_slice){text + taken->rest.scan.end, end - taken->rest.scan.end}, &error) ==
        PS_OK)
        return true;
    fail_at(file, taken->number, &error);
    return false;
}

void ps_chunks_read(ps_reading_file *file, ps_parser *parser, uint32_t *edges) {
    char *bytes = parser->text + PS_CHUNK_AT;
    ps_parser_enter(parser, &file->layout, file->report.source, &file->kept_rejects);
    for (chunk taken; !file->exhausted && fetch(file, bytes, parser->job->chunk_bytes, &taken);) {
        uint64_t digest[2];
        parser->kernel->digest((ps_slice){bytes, taken.size}, taken.number, digest);
        parser->found.facts.digest[0] += digest[0];
        parser->found.facts.digest[1] += digest[1];
        if (!find_rows(file, parser, &taken, edges))
            break;
        parser->sampling = parser->job->preview && taken.number == 0;
        ps_parser_read(parser, taken.first_row);
        ps_parser_read(parser, taken.rest);
        if (parser->fatal.status != PS_OK)
            fail_at(file, taken.number, &parser->fatal);
    }
    pthread_mutex_lock(&file->turn_lock);
    ps_parser_leave(parser, &file->report);
    pthread_mutex_unlock(&file->turn_lock);
}
