#include "tests/support/trace.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>

#include "cli/configure.h"
#include "engine/base/memory.h"
#include "ingest/chunk.h"
#include "tests/support/reference.h"

/* Kept from file to file, since setting them up takes far longer than reading one. */
static ps_job jobs[TRACE_VARIANTS];
static ps_names names[TRACE_VARIANTS];
static ps_parser *parser;
static uint32_t *edges;

static const ps_kernel *traced;
static ps_buffer rows;

static void drop_block(void *context, ps_block block) {
    (void)context;
    (void)block;
}

static void set_up(void) {
    static const char *const assignments[TRACE_VARIANTS][4] = {
        {NULL},
        {"input.timezone=Europe/Berlin", "input.time_marks=end", "input.duration_unit=ms",
         "input.default_duration=7"},
        {"input.preset=segment", "input.events=play,x"},
        {"input.time_format=dmy", "input.duration_unit=min", "input.decimal=comma"}};
    static ps_spool spool;
    for (size_t i = 0; i < TRACE_VARIANTS; i++) {
        ps_settings settings = {0};
        ps_error error;
        for (size_t j = 0; j < PS_COUNT(assignments[i]) && assignments[i][j]; j++)
            PS_ASSERT(ps_settings_assign(&settings, assignments[i][j], &error) == PS_OK);
        PS_ASSERT(ps_configure_job(&settings, &jobs[i], &error) == PS_OK);
        ps_input_names(&jobs[i].input, &names[i]);
        ps_settings_free(&settings);
    }
    ps_game_names_add(&jobs[3].input.games, ps_slice_of("golf"), 3);
    ps_game_names_add(&jobs[3].input.games, ps_slice_of("7"), 8);
    spool.fd = open("/dev/null", O_WRONLY | O_CLOEXEC);
    parser = ps_parser_create(jobs, names, NULL, &spool, ps_aggregator_create(1, 32 << 20, drop_block, NULL));
    edges = ps_chunks_alloc_edges();
}

static void decode_and_trace(ps_parser *own) {
    traced->decode(own);
    for (size_t row = 0; row < own->count; row++) {
        if (own->dropped[row])
            continue;
        ps_player player = ps_mark_player(&own->marks[row]);
        ps_buffer_printf(&rows, "%" PRId64 " %u %u %u ", own->times[row], own->durations[row],
                         own->marks[row].game, player.tag);
        ps_buffer_add(&rows, player.bytes, PS_MAX(ps_tag_bytes(player.tag), PS_MARK_KEY_BYTES));
    }
}

/* Kernels go through a batch in different orders, so the rejects are summed. */
static uint64_t sum_of_rejects(void) {
    uint64_t sum = 0, digest[2];
    for (ps_codec codec = {.in = ps_buffer_slice(&parser->rejects)}; codec.in.size;) {
        ps_reject reject;
        ps_reject_codec(&codec, &reject);
        ps_kernel_scalar.digest(reject.reason, reject.line, digest);
        sum += digest[0];
    }
    return sum;
}

static uint64_t trace(const ps_kernel *kernel, const ps_layout *layout, size_t size) {
    static ps_kernel wrapped;
    atomic_uint_fast64_t kept = 0;
    ps_report report = {0};
    traced = kernel;
    wrapped = *kernel;
    wrapped.decode = decode_and_trace;
    parser->kernel = &wrapped;
    ps_parser_enter(parser, layout, 0, &kept);
    edges[0] = PS_CHUNK_AT - 1;
    ps_piece piece = {
        parser->own_text, edges,
        kernel->scan(layout->dialect, parser->own_text, PS_CHUNK_AT, PS_CHUNK_AT + size, edges + 1), 1, 0};
    ps_buffer_add(&rows, edges, (piece.scan.cells + 1) * sizeof *edges);
    ps_parser_read(parser, piece);
    ps_buffer_printf(&rows, "%zu %d %" PRIu64 " %u", piece.scan.rows, (int)parser->fatal.status,
                     sum_of_rejects(), parser->found.seen_names);
    ps_parser_leave(parser, &report);
    ps_encode(ps_report_codec, &report, &rows);
    uint64_t accepted = ps_rows_accepted(&report.facts.counts);
    ps_report_free(&report);
    return accepted;
}

static const char *compare_kernels(const ps_layout *layout, size_t size, uint64_t *accepted) {
    const ps_kernel *kernels[MOST_TEST_KERNELS];
    const char *departing = NULL;
    ps_buffer expected = {0};
    for (size_t i = 0, count = test_kernels(kernels); i < count; i++) {
        ps_buffer_clear(&rows);
        *accepted = trace(kernels[i], layout, size);
        if (i == 0)
            ps_buffer_add_slice(&expected, ps_buffer_slice(&rows));
        else if (!ps_slice_equal(ps_buffer_slice(&expected), ps_buffer_slice(&rows)))
            departing = kernels[i]->name;
    }
    ps_buffer_free(&expected);
    return departing;
}

const char *trace_disagreement(ps_slice file, unsigned variant, uint64_t *accepted) {
    if (!parser)
        set_up();
    parser->job = &jobs[variant % TRACE_VARIANTS];
    parser->names = &names[variant % TRACE_VARIANTS];
    file.size = PS_MIN(file.size, PS_CHUNK_BYTES / 4);
    ps_layout layout;
    ps_report report = {0};
    ps_error error;
    const char *departing = NULL;
    *accepted = 0;
    if (ps_layout_detect(file, true, parser->job, parser->names, &layout, &report, &error) == PS_OK) {
        ps_slice body = ps_slice_from(file, layout.body_offset);
        char *text = memcpy(parser->own_text + PS_CHUNK_AT, body.data, body.size);
        text[body.size] = layout.dialect.terminator;
        if (layout.dialect.terminator != PS_JSON_ROW_END ||
            ps_frame_rows(&(ps_frame){0}, layout.syntax, text, body.size, true, &error) == PS_OK)
            departing = compare_kernels(&layout, body.size + 1, accepted);
    }
    free(layout.header_text);
    ps_report_free(&report);
    return departing;
}
