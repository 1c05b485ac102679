#include "ingest/rows/batch.h"

#include <wchar.h>

#include "base/memory.h"
#include "ingest/rows/cell.h"

enum { SAMPLE_ROWS = 5 };

/* Marks for the second window of rows that cross into one. */
typedef struct {
    ps_mark marks[PS_BATCH_ROWS];
    size_t count;
} overflow;

static uint64_t *hours_of(ps_parser *parser, uint32_t epoch) {
    PS_ASSERT(epoch < PS_EPOCH_LIMIT);
    ps_report *found = &parser->found;
    if (!parser->epoch_places[epoch]) {
        PS_APPEND(found->epochs, found->epoch_count)->epoch = epoch;
        parser->epoch_places[epoch] = (uint32_t)found->epoch_count;
    }
    return found->epochs[parser->epoch_places[epoch] - 1].rows_by_hour;
}

/* Minutes count from the genesis. */
static void place_mark(ps_parser *parser, ps_mark *mark, uint32_t first, uint32_t last, overflow *extra) {
    uint32_t window = first / PS_WINDOW_MINUTES, window_end = first | (PS_WINDOW_MINUTES - 1);
    mark->place = ps_mark_tag(mark);
    if (last > window_end) {
        if (last - window_end > PS_WINDOW_MINUTES) {
            ps_collector_add_span(parser->collector, mark, window_end + 1, last);
        } else {
            ps_mark *second = &extra->marks[extra->count++];
            *second = *mark;
            second->place |= (window + 1) << PS_TAG_BITS;
            second->minutes = ps_window_bits(0, last);
        }
        last = window_end;
    }
    mark->place |= window << PS_TAG_BITS;
    mark->minutes = ps_window_bits(first, last);
}

static void note_times(ps_source_facts *facts, int64_t first, int64_t last, int64_t last_past) {
    facts->first_time = PS_MIN(facts->first_time, first);
    facts->last_time = PS_MAX(facts->last_time, last);
    facts->last_past_time = PS_MAX(facts->last_past_time, last_past);
}

static void count_in_hour(ps_parser *parser, uint32_t first, uint32_t last, uint64_t rows) {
    for (uint32_t epoch = first / PS_EPOCH_MINUTES; epoch <= last / PS_EPOCH_MINUTES; epoch++)
        hours_of(parser, epoch);
    hours_of(parser, first / PS_EPOCH_MINUTES)[first % PS_EPOCH_MINUTES / 60] += rows;
}

static void place_any_row(ps_parser *parser, size_t row, overflow *extra) {
    ps_source_facts *facts = &parser->found.facts;
    int64_t time = parser->times[row], now = parser->job->now;
    if (time > now + PS_MAX_AHEAD_SECONDS) {
        ps_cell_reject(parser, row, PS_REJECT_FUTURE, PS_TIME,
                       "is more than a day ahead of this machine's clock");
        return;
    }
    int64_t start = time - (parser->job->input.marks_end ? parser->durations[row] : 0) - parser->job->genesis;
    int64_t end = start + PS_MAX(parser->durations[row], 1);
    if (start < 0)
        facts->counts.early_seconds += (uint64_t)(PS_MIN(end, 0) - start);
    if (end <= 0) {
        ps_cell_drop(parser, row);
        facts->counts.rows++;
        facts->counts.skipped_early++;
        return;
    }
    uint32_t first = (uint32_t)(PS_MAX(start, 0) / 60), last = (uint32_t)((end - 1) / 60);
    count_in_hour(parser, first, last, start >= 0);
    note_times(facts, time, time, time <= now ? time : 0);
    place_mark(parser, &parser->marks[row], first, last, extra);
}

static uint32_t last_minute(const ps_parser *parser, const ps_batch_minutes *minutes, size_t row) {
    const ps_row_time time = parser->row_times[row];
    const uint32_t start =
        time.seconds + minutes->offset - (parser->job->input.marks_end ? time.duration : 0);
    return (start + PS_MAX(time.duration, 1) - 1) / 60;
}

static void count_hours(ps_parser *parser, size_t count, const ps_batch_minutes *minutes) {
    const uint32_t before = parser->job->input.marks_end ? minutes->longest : 0;
    const uint32_t lowest = (minutes->earliest + minutes->offset - before) / 60,
                   epoch = lowest / PS_EPOCH_MINUTES;
    const uint32_t latest = minutes->latest + minutes->offset;
    if (lowest / 60 == (latest + minutes->longest) / 3600) {
        count_in_hour(parser, lowest, lowest, count - parser->dropped_count);
    } else if (epoch == (latest + minutes->longest) / PS_EPOCH_SECONDS) {
        uint64_t *hours = hours_of(parser, epoch);
        for (size_t row = 0; row < count; row++)
            hours[(minutes->firsts[row] - epoch * PS_EPOCH_MINUTES) / 60] += !parser->dropped[row];
    } else {
        for (size_t row = 0; row < count; row++)
            count_in_hour(parser, minutes->firsts[row], last_minute(parser, minutes, row),
                          !parser->dropped[row]);
    }
}

static void place_marks(ps_parser *parser, size_t count, const ps_batch_minutes *minutes, overflow *extra) {
    ps_mark *marks = parser->marks;
    if (minutes->tag < PS_TAG_LIMIT) {
#pragma GCC unroll 8
        for (size_t row = 0; row < count; row++)
            memcpy(&marks[row], &minutes->heads[row], sizeof *minutes->heads);
    } else {
#pragma GCC unroll 8
        for (size_t row = 0; row < count; row++) {
            marks[row].minutes = minutes->heads[row].minutes;
            marks[row].place |= minutes->heads[row].place;
        }
    }
    _Static_assert(sizeof(wchar_t) == sizeof(uint32_t), "wmemchr searches for crossing rows");
    const wchar_t *crossing = (const wchar_t *)minutes->crossing, *end = crossing + count;
    for (const wchar_t *at = crossing; (at = wmemchr(at, true, (size_t)(end - at))); at++) {
        const size_t row = (size_t)(at - crossing);
        if (!parser->dropped[row])
            place_mark(parser, &marks[row], minutes->firsts[row], last_minute(parser, minutes, row), extra);
    }
}

/* False, with nothing done, unless all rows lie between the genesis and now, as they nearly always do. */
static bool place_usual_rows(ps_parser *parser, size_t count, ps_row_form form, overflow *extra) {
    const ps_job *job = parser->job;
    const int64_t base = form.time_base;
    ps_batch_minutes minutes;
    minutes.tag = form.player_tag;
    minutes.offset = (uint32_t)(base - job->genesis);
    parser->kernel->find_minutes(parser, count, &minutes);
    const int64_t earliest = base + minutes.earliest, latest = base + minutes.latest;
    if ((form.is_clock && minutes.latest >= PS_EPOCH_SECONDS) || minutes.longest > PS_MAX_DURATION_SECONDS ||
        latest > job->now || latest - job->genesis > INT32_MAX ||
        earliest - (job->input.marks_end ? minutes.longest : 0) < job->genesis)
        return false;
    note_times(&parser->found.facts, earliest, latest, latest);
    count_hours(parser, count, &minutes);
    place_marks(parser, count, &minutes, extra);
    return true;
}

/* False if a time lies before the genesis, or too far after it. */
PS_CLONED static bool fill_row_times(ps_parser *parser) {
    const int64_t genesis = parser->job->genesis;
    const size_t count = parser->count;
    uint32_t far = 0;
#pragma omp simd reduction(| : far)
    for (size_t row = 0; row < count; row++) {
        const uint64_t seconds = (uint64_t)(parser->times[row] - genesis);
        far |= (uint32_t)(seconds >> 32);
        parser->row_times[row].seconds = (uint32_t)seconds;
        parser->row_times[row].duration = parser->durations[row];
    }
    return !far;
}

/* Gives the dropped rows the time of one that is kept, so that the loops above need not step around them. */
static void cover_dropped(ps_parser *parser) {
    size_t kept = 0;
    while (parser->dropped[kept])
        kept++;
    for (size_t row = 0; row < parser->count; row++) {
        size_t from = parser->dropped[row] ? kept : row;
        parser->times[row] = parser->times[from];
        parser->durations[row] = parser->durations[from];
    }
}

static void place_rows(ps_parser *parser, overflow *extra) {
    if (parser->dropped_count == parser->count)
        return;
    if (parser->dropped_count > 0)
        cover_dropped(parser);
    if (fill_row_times(parser) &&
        place_usual_rows(parser, parser->count,
                         (ps_row_form){parser->job->genesis, .player_tag = PS_TAG_LIMIT}, extra))
        return;
    for (size_t row = 0; row < parser->count; row++)
        if (!parser->dropped[row])
            place_any_row(parser, row, extra);
}

static void take_samples(ps_parser *parser) {
    ps_report *found = &parser->found;
    for (size_t row = 0; row < parser->count && found->sample_count < SAMPLE_ROWS; row++) {
        if (parser->dropped[row])
            continue;
        ps_buffer player = {0};
        ps_player_add_text(&player, ps_mark_player(&parser->marks[row]));
        uint64_t line = ps_parser_line(parser, ps_parser_row(parser, row));
        *PS_APPEND(found->samples, found->sample_count) = (ps_sample){
            line, parser->times[row], player.data, parser->marks[row].game, parser->durations[row]};
    }
}

static void start_placing(ps_parser *parser, overflow *extra) {
    if (parser->dropped_count > 0)
        memset(parser->dropped, 0, sizeof parser->dropped);
    extra->count = parser->dropped_count = 0;
}

static void pass_on(ps_parser *parser, size_t count, overflow *extra) {
    parser->found.facts.counts.rows += count;
    ps_collector_add(parser->collector, parser->marks, count, parser->any_wide);
    ps_collector_add(parser->collector, extra->marks, extra->count, parser->any_wide);
}

void ps_batch_finish(ps_parser *parser) {
    overflow extra;
    start_placing(parser, &extra);
    parser->any_wide = false;
    if (parser->count > 0)
        parser->kernel->decode(parser);
    place_rows(parser, &extra);
    if (parser->sampling)
        take_samples(parser);
    size_t kept = parser->count - parser->dropped_count;
    for (size_t row = 0, at = 0; parser->dropped_count && row < parser->count; row++)
        if (!parser->dropped[row])
            parser->marks[at++] = parser->marks[row];
    pass_on(parser, kept, &extra);
    parser->count = 0;
    parser->extracts_end = PS_EXTRACTS_AT;
}

bool ps_batch_finish_templated(ps_parser *parser, size_t count) {
    const ps_input *input = &parser->job->input;
    const ps_row_form form = parser->templates.form;
    overflow extra;
    start_placing(parser, &extra);
    if (count == 0)
        return true;
    ps_row_time *times = parser->row_times;
    for (size_t row = 0; !form.has_duration && row < count; row++)
        times[row].duration = input->default_duration;
    for (size_t row = 0; form.has_duration && input->duration_unit != PS_UNIT_SECONDS && row < count; row++)
        times[row].duration = ps_duration_seconds(times[row].duration, input->duration_unit);
    if (!place_usual_rows(parser, count, form, &extra))
        return false;
    pass_on(parser, count, &extra);
    return true;
}
