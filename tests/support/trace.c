#include "tests/support/trace.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "cli/settings/configure.h"
#include "ingest/fields.h"
#include "ingest/text/json/frame.h"
#include "ingest/text/reader.h"
#include "ingest/text/template/lines.h"
#include "tests/support/reference.h"

/* Kept from file to file, since setting them up takes far longer than reading one. */
static ps_job jobs[TRACE_VARIANTS];
static ps_names names[TRACE_VARIANTS];
static ps_consumer *consumer;
static ps_text_reader *reader;

static const ps_kernel *traced; /* NULL unless a trace is under way. */
static uint64_t sum_of_marks;
static ps_buffer rows;
trace_shortcuts trace_taken;

/* Kernels go through rows in different orders, so the marks are summed. */
static void note_minute(const ps_mark *mark, uint32_t minute) {
    const ps_player player = ps_mark_player(mark);
    uint64_t digest[2];
    ps_kernel_scalar.digest(
        (ps_slice){(const char *)player.bytes, PS_MAX(ps_tag_bytes(player.tag), PS_MARK_KEY_BYTES)},
        ((uint64_t)mark->game << 32 | minute) * PS_TAG_LIMIT + player.tag, digest);
    sum_of_marks += digest[0];
}

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker sets these names.
__typeof__(ps_collector_add) __real_ps_collector_add, __wrap_ps_collector_add;
__typeof__(ps_collector_add_span) __real_ps_collector_add_span, __wrap_ps_collector_add_span;
__typeof__(ps_recall_players) __real_ps_recall_players, __wrap_ps_recall_players;

void __wrap_ps_collector_add(ps_collector *collector, ps_mark *marks, size_t count, bool any_wide) {
    if (!traced)
        __real_ps_collector_add(collector, marks, count, any_wide);
    for (const ps_mark *mark = marks; traced && mark < marks + count; mark++) {
        PS_ASSERT(mark->minutes && (any_wide || !ps_mark_is_wide(mark)));
        for (uint32_t bits = mark->minutes; bits; bits &= bits - 1)
            note_minute(mark, ps_mark_window(mark) * PS_WINDOW_MINUTES + (uint32_t)__builtin_ctz(bits));
    }
}

void __wrap_ps_collector_add_span(ps_collector *collector, const ps_mark *mark, uint32_t first,
                                  uint32_t last) {
    if (traced) {
        note_minute(mark, first);
        note_minute(mark, last);
    } else {
        __real_ps_collector_add_span(collector, mark, first, last);
    }
}

void __wrap_ps_recall_players(ps_player_memo *memo, ps_consumer *own, ps_batch *batch,
                              const ps_unusual_player *cells, size_t count) {
    if (traced && !reader->lines.templates.checks_ids)
        trace_taken.recalled_players += count;
    __real_ps_recall_players(memo, own, batch, cells, count);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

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
    consumer = ps_consumer_create(jobs, names, &ps_kernel_scalar, &spool,
                                  ps_aggregator_create(1, 32 << 20, drop_block, NULL));
    reader = ps_text_reader_create(consumer);
}

static size_t count_templated(ps_text_cells *own, const ps_row_templates *templates, uint32_t first,
                              uint32_t last, uint32_t *misfits) {
    const size_t count = traced->read_templated(own, templates, first, last, misfits);
    *(templates->checks_ids ? &trace_taken.rows_with_checked_ids : &trace_taken.templated_rows) +=
        count == SIZE_MAX ? 0 : last - first - count;
    return count;
}

static bool count_by_size(ps_text_cells *own, const ps_row_templates *templates, uint32_t first,
                          uint32_t last) {
    const bool all_fit = traced->read_by_size(own, templates, first, last);
    trace_taken.templated_rows += all_fit ? last - first : 0;
    trace_taken.rows_read_by_size += all_fit ? last - first : 0;
    return all_fit;
}

/* Together or scattered, the same rows must be accepted, and with the same fields. */
static uint64_t match_both_ways(ps_text_cells *own, ps_json_automaton *automaton, size_t first,
                                uint64_t wanted) {
    static ps_span before[PS_MATCH_ROWS][PS_ROW_SPANS], other_way[PS_MATCH_ROWS][PS_ROW_SPANS];
    memcpy(before, own->spans[first], sizeof before);
    automaton->is_scattered = !automaton->is_scattered;
    const uint64_t expected = traced->match_automaton(own, automaton, first, wanted);
    automaton->is_scattered = !automaton->is_scattered;
    memcpy(other_way, own->spans[first], sizeof other_way);
    memcpy(own->spans[first], before, sizeof before);
    const uint64_t matched = traced->match_automaton(own, automaton, first, wanted);
    PS_ASSERT(matched == expected);
    for (size_t row = 0; row < PS_MATCH_ROWS; row++)
        PS_ASSERT(!(matched >> row & 1) ||
                  memcmp(other_way[row], own->spans[first + row], sizeof *other_way) == 0);
    return matched;
}

static uint64_t count_matched(ps_text_cells *own, ps_json_automaton *automaton, size_t first,
                              uint64_t wanted) {
    const uint64_t matched = match_both_ways(own, automaton, first, wanted);
    if (automaton->census.stage == PS_CENSUS_DONE) {
        trace_taken.rows_matched_with_any_keys += (uint64_t)__builtin_popcountll(matched);
        return matched;
    }
    bool any_leap = false;
    for (size_t i = 0; i < automaton->step_count; i++)
        any_leap |= automaton->steps[i].leap != NULL;
    *(any_leap ? &trace_taken.rows_matched_with_leaps : &trace_taken.matched_rows) +=
        (uint64_t)__builtin_popcountll(matched);
    trace_taken.scattered_rows += automaton->is_scattered ? (uint64_t)__builtin_popcountll(matched) : 0;
    return matched;
}

static uint64_t sum_of_rejects(void) {
    uint64_t sum = 0, digest[2];
    for (ps_codec codec = {.in = ps_buffer_slice(&consumer->rejects)}; codec.in.size;) {
        ps_reject reject;
        ps_reject_codec(&codec, &reject);
        ps_kernel_scalar.digest(reject.reason, reject.line, digest);
        sum += digest[0];
    }
    return sum;
}

/* As if a census had found all keys rare, or some half of them. */
static void take_keys_for_data(ps_json_reader *json, size_t choice) {
    ps_key_census *census = &json->automaton.census;
    census->stage = PS_CENSUS_DONE;
    for (size_t i = 0; i < sizeof census->counts; i++)
        census->counts[i] = choice % 3 && i >> choice % 13 & 1 ? UINT8_MAX : 0;
}

/* The last two are what a reader comes to only far into a file. */
typedef struct {
    bool for_templates;
    bool checks_ids;
    bool keys_are_data;
} way;

static uint64_t trace(const ps_kernel *kernel, const ps_layout *layout, size_t size, way chosen) {
    static ps_kernel wrapped;
    atomic_uint_fast64_t kept = 0;
    ps_report report = {0};
    traced = kernel;
    wrapped = *kernel;
    wrapped.read_templated = count_templated;
    wrapped.read_by_size = kernel->read_by_size ? count_by_size : NULL;
    wrapped.match_automaton = count_matched;
    sum_of_marks = 0;
    consumer->kernel = &wrapped;
    ps_consumer_enter(consumer, 0, &kept);
    ps_text_reader_enter(reader, layout);
    ps_text_cells *cells = &reader->cells;
    uint32_t *edges = reader->edges;
    /* So that the shortcuts start within the few rows of a test. */
    reader->json.leaps.next_sample_row = reader->cells.diggers[PS_GAME].leaps.next_sample_row = 0;
    if (chosen.checks_ids)
        ps_lines_check_ids(&reader->lines);
    if (chosen.keys_are_data)
        take_keys_for_data(layout->syntax == PS_CSV ? &cells->diggers[PS_GAME] : &reader->json, size);
    for (size_t i = 0; i < PS_SPELLINGS; i++)
        cells->leads.rows[i] = PS_BATCH_ROWS;
    ps_piece piece =
        ps_text_scan(cells, (ps_piece){cells->own_text, .line = 1}, PS_CHUNK_AT, PS_CHUNK_AT + size, edges);
    ps_buffer_add(&rows, edges, (piece.scan.cells + 1) * sizeof *edges);
    piece.for_templates = chosen.for_templates && ps_lines_wanted(&reader->lines);
    piece = ps_text_scan(cells, piece, PS_CHUNK_AT, PS_CHUNK_AT + size, edges);
    ps_text_reader_read(reader, piece);
    ps_buffer_printf(&rows, "%zu %" PRIu64 " %" PRIu64 " %" PRIu64 " %u", piece.scan.rows, sum_of_marks,
                     consumer->fatal.status == PS_OK ? 0 : consumer->fatal_line, sum_of_rejects(),
                     consumer->found.seen_names);
    traced = NULL;
    ps_consumer_leave(consumer, &report);
    /* Kernels meet the blamed players in different orders. */
    ps_buffer_printf(&rows, "%zu %" PRIu64, report.blame.players.count,
                     ps_blame_forgiven(&report.blame, &(ps_player_list){0}));
    ps_blame_free(&report.blame);
    ps_encode(ps_report_codec, &report, &rows);
    uint64_t accepted = ps_rows_accepted(&report.facts.counts);
    ps_report_free(&report);
    return accepted;
}

static const char *compare_kernels(const ps_layout *layout, size_t size, uint64_t *accepted) {
    const ps_kernel *kernels[MOST_TEST_KERNELS];
    const char *departing = NULL;
    ps_buffer expected = {0};
    /* The reference goes once, and each of the others with templates and without. One of them then checks
     * ids, and for JSON goes twice more. */
    const size_t count = test_kernels(kernels),
                 runs = 2 * count + (layout->syntax != PS_CSV || layout->has_inner_json ? 3 : 1);
    for (size_t run = 1; run < runs; run++) {
        size_t i = run >= 2 * count ? 1 + size % (count - 1) : run / 2;
        /* The portable one checks no ids, so the best one takes its turn. */
        if (run == 2 * count && kernels[i] == &ps_kernel_scalar)
            i = 1;
        ps_buffer_clear(&rows);
        *accepted = trace(kernels[i], layout, size, (way){run % 2 == 0, run == 2 * count, run > 2 * count});
        if (i == 0)
            ps_buffer_add_slice(&expected, ps_buffer_slice(&rows));
        else if (!ps_slice_equal(ps_buffer_slice(&expected), ps_buffer_slice(&rows)))
            departing = kernels[i]->name;
    }
    ps_buffer_free(&expected);
    return departing;
}

/* Frames `body` into `text` with each kernel. Returns the name of one that departs from the reference, or
 * NULL. */
static const char *compare_framing(ps_syntax syntax, ps_slice body, char *text, ps_status *status) {
    const ps_kernel *kernels[MOST_TEST_KERNELS];
    const char *departing = NULL;
    char *expected = NULL;
    ps_error first = {0}, error;
    for (size_t i = 0, count = test_kernels(kernels); i < count; i++) {
        memcpy(text, body.data, body.size);
        *status =
            ps_frame_rows(&(ps_frame){0}, kernels[i], syntax, text, body.size, true, i ? &error : &first);
        expected = expected ? expected : ps_copy_text(text, body.size);
        if (*status != first.status || memcmp(text, expected, body.size) != 0)
            departing = kernels[i]->name;
    }
    free(expected);
    return departing;
}

/* Gives the reader the file's rows, and lists them in `body`. Free the layout's header text either way. */
static bool load_file(ps_slice file, unsigned variant, ps_layout *layout, ps_slice *body) {
    if (!reader)
        set_up();
    consumer->job = &jobs[variant % TRACE_VARIANTS];
    consumer->names = &names[variant % TRACE_VARIANTS];
    file.size = PS_MIN(file.size, PS_CHUNK_BYTES / 2);
    ps_report report = {0};
    ps_error error;
    const ps_status status =
        ps_layout_detect(file, true, consumer->job, consumer->names, layout, &report, &error);
    ps_report_free(&report);
    if (status != PS_OK)
        return false;
    *body = ps_slice_from(file, layout->body_offset);
    char *text = memcpy(reader->cells.own_text + PS_CHUNK_AT, body->data, body->size);
    text[body->size] = layout->dialect.terminator;
    return true;
}

const char *trace_disagreement(ps_slice file, unsigned variant, uint64_t *accepted) {
    ps_layout layout;
    ps_slice body;
    const char *departing = NULL;
    *accepted = 0;
    if (load_file(file, variant, &layout, &body)) {
        ps_status framed = PS_OK;
        if (layout.dialect.terminator == PS_JSON_ROW_END)
            departing = compare_framing(layout.syntax, body, reader->cells.own_text + PS_CHUNK_AT, &framed);
        if (!departing && framed == PS_OK)
            departing = compare_kernels(&layout, body.size + 1, accepted);
    }
    free(layout.header_text);
    return departing;
}

bool trace_comes_to_check_ids(ps_slice file, const ps_kernel *kernel) {
    enum { CHUNKS = 40 };
    ps_layout layout;
    ps_slice body;
    atomic_uint_fast64_t kept = 0;
    ps_report report = {0};
    PS_ASSERT(load_file(file, 0, &layout, &body));
    traced = consumer->kernel = kernel;
    ps_consumer_enter(consumer, 0, &kept);
    ps_text_reader_enter(reader, &layout);
    for (size_t i = 0; i < CHUNKS; i++) {
        const ps_piece piece = {reader->cells.own_text, .line = 1,
                                .for_templates = ps_lines_wanted(&reader->lines)};
        ps_text_reader_read(
            reader, ps_text_scan(&reader->cells, piece, PS_CHUNK_AT, PS_CHUNK_AT + body.size, reader->edges));
    }
    traced = NULL;
    ps_consumer_leave(consumer, &report);
    ps_report_free(&report);
    free(layout.header_text);
    return reader->lines.templates.checks_ids;
}
