#include "ingest/rows/cell.h"

#include <stdio.h>

#include "ingest/rows/values/clock_text.h"
#include "ingest/rows/values/player_id.h"

static ps_cell read_cell(const ps_batch *batch, size_t field, size_t row) {
    return batch->origin->cell(batch->reader, row, field);
}

void ps_cell_reject(const ps_consumer *consumer, ps_batch *batch, size_t row, ps_reject_kind kind,
                    size_t field, const char *fault) {
    const ps_cell value = read_cell(batch, field, row);
    char reason[PS_MESSAGE_BYTES / 2];
    snprintf(reason, sizeof reason, "the %s %s %s", consumer->names->labels[field],
             ps_quoted(value.text).text, value.kind == PS_CELL_EMPTY ? "is empty or null" : fault);
    ps_batch_drop(batch, row);
    batch->origin->reject(batch->reader, row, kind, field, reason);
}

static void stop_at_ambiguity(ps_consumer *consumer, ps_batch *batch, size_t row, size_t field, ps_cell value,
                              const char *fault) {
    ps_batch_drop(batch, row);
    ps_consumer_stop(consumer, batch->origin->line(batch->reader, row), "the %s %s %s",
                     consumer->names->labels[field], ps_quoted(value.text).text, fault);
}

void ps_cell_event(ps_consumer *consumer, ps_batch *batch, size_t row) {
    if (batch->dropped[row])
        return;
    ps_cell value = read_cell(batch, PS_EVENT, row);
    if (value.kind != PS_CELL_EMPTY && ps_string_set_find(&consumer->job->input.events, value.text, NULL))
        return;
    ps_batch_drop(batch, row);
    if (batch->origin->is_data(batch->reader, row)) {
        consumer->found.facts.counts.rows++;
        consumer->found.facts.counts.skipped_events++;
    }
}

void ps_cell_time(ps_consumer *consumer, ps_batch *batch, size_t row) {
    if (batch->dropped[row])
        return;
    ps_cell value = read_cell(batch, PS_TIME, row);
    ps_time_rules rules = {consumer->job->input.time_format, &consumer->job->zone, value.decimal};
    ps_timestamp time;
    ps_reading reading = ps_timestamp_parse(value.text, &rules, &time);
    if (reading == PS_AMBIGUOUS) {
        stop_at_ambiguity(consumer, batch, row, PS_TIME, value, time.fault);
    } else if (reading == PS_UNREADABLE) {
        ps_cell_reject(consumer, batch, row, PS_REJECT_TIME, PS_TIME, time.fault);
    } else {
        batch->times[row] = time.unix_seconds;
        consumer->found.zone_assumed |= time.zone_assumed;
        ps_day_memos_learn(consumer->days, value.text, &rules, &time);
    }
}

void ps_cell_player(ps_consumer *consumer, ps_batch *batch, size_t row) {
    if (batch->dropped[row])
        return;
    size_t field = PS_PLAYER;
    ps_cell value = read_cell(batch, field, row);
    if (value.kind == PS_CELL_EMPTY) {
        field = PS_PLAYER_FALLBACK;
        value = read_cell(batch, field, row);
    }
    const char *fault =
        value.kind == PS_CELL_TEXT ? ps_player_fault(value.text) : "is neither text nor a number";
    if (fault) {
        ps_cell_reject(consumer, batch, row, PS_REJECT_PLAYER,
                       value.kind == PS_CELL_EMPTY ? PS_PLAYER : field, fault);
        return;
    }
    consumer->found.float_players |=
        ps_slice_ends(value.text, ".0") && ps_count_digits(value.text, 0) == value.text.size - 2;
    if (value.text.size > PS_MARK_KEY_BYTES) {
        batch->any_wide = true;
        ps_buffer *kept = &batch->long_players[row];
        ps_buffer_clear(kept);
        ps_buffer_add_slice(kept, value.text);
        value.text = ps_buffer_slice(kept);
    }
    uint8_t decoded[PS_WALLET_BYTES];
    ps_mark_set_player(&batch->marks[row], ps_player_from_text(value.text, decoded));
}

void ps_cell_game(ps_consumer *consumer, ps_batch *batch, size_t row) {
    if (batch->dropped[row])
        return;
    const ps_game_names *games = &consumer->job->input.games;
    ps_cell value = read_cell(batch, PS_GAME, row);
    size_t number;
    if (value.kind == PS_CELL_TEXT && ps_string_set_find(&games->names, value.text, &number)) {
        batch->marks[row].game = games->ids[number];
        return;
    }
    ps_reading reading = ps_game_id_parse(value.text, value.decimal, &batch->marks[row].game);
    if (reading == PS_AMBIGUOUS)
        stop_at_ambiguity(consumer, batch, row, PS_GAME, value, PS_DECIMAL_REMEDY);
    else if (reading == PS_UNREADABLE)
        ps_cell_reject(consumer, batch, row, PS_REJECT_GAME, PS_GAME,
                       "is neither an id from 0 to 4294967295 nor a name in input.game_names");
}

/* "1:02:03", as Postgres prints an interval. Two parts could be hours or minutes, and are not taken. */
static bool parse_clock_duration(ps_slice text, int64_t *seconds) {
    size_t hour_digits = ps_count_digits(text, 0);
    uint64_t hours;
    if (hour_digits > 4 || !ps_parse_u64((ps_slice){text.data, hour_digits}, &hours))
        return false;
    ps_slice rest = ps_slice_from(text, hour_digits);
    if (!ps_fits_pattern(rest, ":00:00") || rest.data[1] > '5' || rest.data[4] > '5' ||
        (rest.size > 6 && (rest.data[6] != '.' || ps_count_digits(rest, 7) != rest.size - 7)))
        return false;
    *seconds = ((int64_t)hours * 60 + ps_two_digits(rest.data + 1)) * 60 + ps_two_digits(rest.data + 4);
    return true;
}

void ps_cell_duration(ps_consumer *consumer, ps_batch *batch, size_t row) {
    if (batch->dropped[row])
        return;
    const ps_input *input = &consumer->job->input;
    ps_cell value = read_cell(batch, PS_DURATION, row);
    int64_t seconds = input->default_duration;
    ps_reading reading = PS_READ;
    ps_number number;
    number.negative = false;
    if (value.kind != PS_CELL_EMPTY && !parse_clock_duration(value.text, &seconds)) {
        reading = ps_number_parse(value.text, value.decimal, &number);
        if (reading == PS_READ)
            seconds = ps_number_scaled(&number, input->duration_unit == PS_UNIT_MINUTES ? 60 : 1,
                                       input->duration_unit == PS_UNIT_MILLISECONDS ? 3 : 0);
    }
    const char *fault = reading == PS_UNREADABLE ? "is not a number"
                        : number.negative        ? "is negative"
                        : seconds > PS_MAX_DURATION_SECONDS
                            ? "is above 7 days. If it is not in seconds, set input.duration_unit"
                            : NULL;
    if (reading == PS_AMBIGUOUS)
        stop_at_ambiguity(consumer, batch, row, PS_DURATION, value, PS_DECIMAL_REMEDY);
    else if (fault)
        ps_cell_reject(consumer, batch, row, PS_REJECT_DURATION, PS_DURATION, fault);
    else
        batch->durations[row] = (uint32_t)seconds;
}
