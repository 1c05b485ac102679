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
static inline __attribute__((always_inline)) void place_mark(ps_parser *parser, ps_mark *mark, uint32_t first,
                                                             uint32_t last, overflow *extra) {
    uint32_t window = first / PS_WINDOW_MINUTES, window_end = first | (PS_WINDOW_MINUTES - 1);
    if (__builtin_expect(last > window_end, 0)) {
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

/* Any row at all. Returns the epoch that it starts in, or -1. */
static int64_t place_any_row(ps_parser *parser, size_t row, overflow *extra) {
    ps_source_facts *facts = &parser->found.facts;
    int64_t time = parser->times[row], now = parser->job->now;
    if (time > now + PS_MAX_AHEAD_SECONDS) {
        ps_cell_reject(parser, row, PS_REJECT_FUTURE, PS_TIME,
                       "is more than a day ahead of this machine's clock");
        return -1;
    }
    int64_t start = time - (parser->job->input.marks_end ? parser->durations[row] : 0) - parser->job->genesis;
    int64_t end = start + PS_MAX(parser->durations[row], 1);
    if (start < 0)
        facts->counts.early_seconds += (uint64_t)(PS_MIN(end, 0) - start);
    if (end <= 0) {
        ps_cell_drop(parser, row);
        facts->counts.rows++;
        facts->counts.skipped_early++;
        return -1;
    }
    uint32_t first = (uint32_t)(PS_MAX(start, 0) / 60), last = (uint32_t)((end - 1) / 60);
    for (uint32_t epoch = first / PS_EPOCH_MINUTES; epoch <= last / PS_EPOCH_MINUTES; epoch++)
        hours_of(parser, epoch);
    hours_of(parser, first / PS_EPOCH_MINUTES)[first % PS_EPOCH_MINUTES / 60] += start >= 0;
    note_times(facts, time, time, time <= now ? time : 0);
    place_mark(parser, &parser->marks[row], first, last, extra);
    return first / PS_EPOCH_MINUTES;
}

/* Places rows from `row` on while they lie wholly inside the epoch and in the past, as nearly all do. */
PS_CLONED static size_t place_rows_of_epoch(ps_parser *parser, size_t row, uint32_t epoch, overflow *extra) {
    const int64_t epoch_start = ps_epoch_start(parser->job->genesis, epoch), now = parser->job->now;
    const uint32_t first_minute = epoch * PS_EPOCH_MINUTES,
                   before_mask = parser->job->input.marks_end ? ~0U : 0;
    const size_t count = parser->count;
    uint64_t *hours = hours_of(parser, epoch);
    int64_t earliest = INT64_MAX, latest = INT64_MIN;
    for (; row < count; row++) {
        if (parser->dropped[row])
            continue;
        int64_t time = parser->times[row];
        uint32_t duration = parser->durations[row];
        uint64_t start = (uint64_t)(time - epoch_start - (duration & before_mask));
        uint64_t last = start + duration - (duration > 0);
        if ((start >= PS_EPOCH_SECONDS) | (last >= PS_EPOCH_SECONDS) | (time > now))
            break;
        earliest = PS_MIN(earliest, time);
        latest = PS_MAX(latest, time);
        hours[(uint32_t)start / 3600]++;
        place_mark(parser, &parser->marks[row], first_minute + (uint32_t)start / 60,
                   first_minute + (uint32_t)last / 60, extra);
    }
    note_times(&parser->found.facts, earliest, latest, latest);
    return row;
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
    parser->kernel->decode(parser);
    for (size_t row = 0; row < parser->count;) {
        int64_t epoch = parser->dropped[row] ? -1 : place_any_row(parser, row, &extra);
        row = epoch < 0 ? row + 1 : place_rows_of_epoch(parser, row + 1, (uint32_t)epoch, &extra);
    }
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
