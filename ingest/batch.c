#include "ingest/batch.h"

#include "engine/base/memory.h"
#include "ingest/cell.h"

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

/* Each row's first and last minute, from the genesis, and the range of all. */
typedef struct {
    uint32_t firsts[PS_BATCH_ROWS];
    uint32_t lasts[PS_BATCH_ROWS];
    uint32_t lowest;
    uint32_t highest;
} batch_minutes;

/* False unless all rows lie between the genesis and now, as they nearly always do. The loop has no branch, so
 * that the compiler vectorises it. */
PS_CLONED static bool find_minutes(ps_parser *parser, batch_minutes *minutes) {
    const int64_t genesis = parser->job->genesis;
    const uint32_t before_mask = parser->job->input.marks_end ? ~0U : 0;
    const size_t count = parser->count;
    uint32_t far = 0, earliest = UINT32_MAX, latest = 0, lowest = UINT32_MAX, highest = 0;
#pragma omp simd reduction(| : far) reduction(min : earliest, lowest) reduction(max : latest, highest)
    for (size_t row = 0; row < count; row++) {
        uint64_t since_genesis = (uint64_t)(parser->times[row] - genesis);
        uint32_t time = (uint32_t)since_genesis, duration = parser->durations[row];
        uint32_t start = time - (duration & before_mask);
        uint32_t first = start / 60, last = (start + PS_MAX(duration, 1) - 1) / 60;
        far |= (uint32_t)(since_genesis >> 32) | (time | start) >> 31;
        earliest = PS_MIN(earliest, time);
        latest = PS_MAX(latest, time);
        lowest = PS_MIN(lowest, first);
        highest = PS_MAX(highest, last);
        minutes->firsts[row] = first;
        minutes->lasts[row] = last;
    }
    if (far || genesis + latest > parser->job->now)
        return false;
    note_times(&parser->found.facts, genesis + earliest, genesis + latest, genesis + latest);
    minutes->lowest = lowest;
    minutes->highest = highest;
    return true;
}

static void count_hours(ps_parser *parser, const batch_minutes *minutes) {
    const uint32_t epoch = minutes->lowest / PS_EPOCH_MINUTES;
    if (minutes->lowest / 60 == minutes->highest / 60) {
        count_in_hour(parser, minutes->lowest, minutes->highest, parser->count - parser->dropped_count);
    } else if (epoch == minutes->highest / PS_EPOCH_MINUTES) {
        uint64_t *hours = hours_of(parser, epoch);
        for (size_t row = 0, count = parser->count; row < count; row++)
            hours[(minutes->firsts[row] - epoch * PS_EPOCH_MINUTES) / 60] += !parser->dropped[row];
    } else {
        for (size_t row = 0; row < parser->count; row++)
            count_in_hour(parser, minutes->firsts[row], minutes->lasts[row], !parser->dropped[row]);
    }
}

PS_CLONED static void place_marks(ps_parser *parser, const batch_minutes *minutes, overflow *extra) {
    const size_t count = parser->count;
    /* No bits stand for a row that crosses into another window. */
    uint32_t bits[PS_BATCH_ROWS], places[PS_BATCH_ROWS], any_crosses = 0;
#pragma omp simd reduction(| : any_crosses)
    for (size_t row = 0; row < count; row++) {
        uint32_t first = minutes->firsts[row], last = minutes->lasts[row];
        uint32_t crosses = (first ^ last) >= PS_WINDOW_MINUTES ? ~0U : 0;
        bits[row] = ps_window_bits(first, last) & ~crosses;
        places[row] = first / PS_WINDOW_MINUTES << PS_TAG_BITS & ~crosses;
        any_crosses |= crosses;
    }
#pragma GCC unroll 8
    for (size_t row = 0; row < count; row++) {
        parser->marks[row].minutes = bits[row];
        parser->marks[row].place |= places[row];
    }
    for (size_t row = 0; any_crosses && row < count; row++)
        if (!bits[row] && !parser->dropped[row])
            place_mark(parser, &parser->marks[row], minutes->firsts[row], minutes->lasts[row], extra);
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
    batch_minutes minutes;
    if (parser->dropped_count == parser->count)
        return;
    if (parser->dropped_count > 0)
        cover_dropped(parser);
    if (find_minutes(parser, &minutes)) {
        count_hours(parser, &minutes);
        place_marks(parser, &minutes, extra);
        return;
    }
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

void ps_batch_finish(ps_parser *parser) {
    overflow extra;
    extra.count = parser->dropped_count = 0;
    memset(parser->dropped, 0, sizeof parser->dropped);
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
    parser->found.facts.counts.rows += kept;
    ps_collector_add(parser->collector, parser->marks, kept, parser->any_wide);
    ps_collector_add(parser->collector, extra.marks, extra.count, parser->any_wide);
    parser->count = 0;
    parser->extracts_end = PS_EXTRACTS_AT;
}
