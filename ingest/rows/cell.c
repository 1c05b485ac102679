#include "ingest/rows/cell.h"

#include <string.h>

#include "base/encoding.h"
#include "base/memory.h"
#include "ingest/rows/values/player_id.h"
#include "ingest/text/json/syntax.h"

typedef enum { TEXT, NOTHING, NOT_TEXT } cell_kind;

typedef struct {
    cell_kind kind;
    ps_slice text; /* Trimmed UTF-8, good until the next cell is read. */
    bool json_number;
} cell;

static cell json_cell(ps_parser *parser, ps_slice raw) {
    if (raw.size == 0 || raw.data[0] == 'n')
        return (cell){NOTHING, raw, false};
    if (raw.data[0] == '"')
        return (cell){TEXT, ps_trim(ps_json_unescape(raw, &parser->scratch[0])), false};
    bool number = raw.data[0] == '-' || ps_is_digit(raw.data[0]);
    return (cell){number ? TEXT : NOT_TEXT, raw, number};
}

static cell csv_cell(ps_parser *parser, ps_slice raw) {
    bool quoted;
    ps_slice text = ps_csv_cell_text(raw, &parser->scratch[0], &quoted);
    /* How databases write a null. In quotes these are ordinary text. */
    bool null =
        !quoted && (ps_slice_is(text, "\\N") || ps_slice_is(text, "NULL") || ps_slice_is(text, "null"));
    return (cell){null ? NOTHING : TEXT, text, false};
}

static cell read_cell(ps_parser *parser, size_t field, size_t row) {
    const ps_column *column = &parser->columns[field];
    if (!column->edges)
        return (cell){NOTHING, ps_slice_of(""), false};
    ps_slice raw = ps_span_text(parser, ps_span_at(column, row));
    cell value = column->json ? json_cell(parser, raw) : csv_cell(parser, raw);
    /* Judged cell by cell, so that neither chunks nor the split into files can change the outcome. */
    ps_slice utf8 = ps_utf8_or_1252(value.text, &parser->scratch[1]);
    if (utf8.data != value.text.data)
        value.text = ps_trim(utf8);
    if (value.text.size == 0)
        value.kind = NOTHING;
    return value;
}

void ps_cell_drop(ps_parser *parser, size_t row) {
    parser->dropped[row] = true;
    parser->dropped_count++;
}

void ps_cell_reject(ps_parser *parser, size_t row, ps_reject_kind kind, size_t field, const char *fault) {
    cell value = read_cell(parser, field, row);
    ps_cell_drop(parser, row);
    ps_parser_reject(parser, ps_parser_row(parser, row), kind, field, "the %s %s %s",
                     parser->names->labels[field], ps_quoted(value.text).text,
                     value.kind == NOTHING ? "is empty or null" : fault);
}

static void stop_at_ambiguity(ps_parser *parser, size_t row, size_t field, cell value, const char *fault) {
    ps_cell_drop(parser, row);
    ps_parser_stop(parser, ps_parser_row(parser, row), "the %s %s %s", parser->names->labels[field],
                   ps_quoted(value.text).text, fault);
}

static ps_decimal_mark decimal_mark(const ps_parser *parser, cell value) {
    return value.json_number ? PS_DECIMAL_POINT : parser->layout->decimal;
}

void ps_cell_event(ps_parser *parser, size_t row) {
    if (parser->dropped[row])
        return;
    cell value = read_cell(parser, PS_EVENT, row);
    if (value.kind != NOTHING && ps_string_set_find(&parser->job->input.events, value.text, NULL))
        return;
    ps_cell_drop(parser, row);
    ps_slice time = ps_span_text(parser, ps_span_at(&parser->columns[PS_TIME], row));
    bool plainly_data = time.size > 1 && ps_is_digit(time.data[1]);
    if (plainly_data || !ps_parser_ignores(parser, ps_parser_row(parser, row))) {
        parser->found.facts.counts.rows++;
        parser->found.facts.counts.skipped_events++;
    }
}

static bool fits_pattern(ps_slice text, const char *pattern) {
    for (size_t i = 0; pattern[i]; i++)
        if (i >= text.size || (pattern[i] == '0' ? !ps_is_digit(text.data[i])
                                                 : pattern[i] != '?' && pattern[i] != text.data[i]))
            return false;
    return true;
}

static int two_digits(const char *text) {
    return (text[0] - '0') * 10 + text[1] - '0';
}

/* Teaches the kernels this day, so that its other ISO times need only their time of day read. */
static void learn_day(ps_parser *parser, ps_slice text, const ps_timestamp *time) {
    if (!fits_pattern(text, "0000-00-00?00:00:00") || (text.data[10] != 'T' && text.data[10] != ' ') ||
        ps_time_format_is_pattern(parser->job->input.time_format) || two_digits(text.data + 11) > 23 ||
        two_digits(text.data + 17) > 59 ||
        (time->zone_assumed && !ps_zone_steady_around(&parser->job->zone, time->unix_seconds)))
        return;
    ps_slice suffix = ps_slice_from(text, 19);
    if (ps_slice_starts(suffix, "."))
        for (suffix = ps_slice_from(suffix, 1); suffix.size && ps_is_digit(suffix.data[0]);)
            suffix = ps_slice_from(suffix, 1);
    bool plain_zone = suffix.size == 0 || ps_slice_is(suffix, "Z") || ps_slice_is(suffix, " UTC") ||
                      (suffix.size <= 6 && (suffix.data[0] == '+' || suffix.data[0] == '-'));
    if (!plain_zone || text.size > PS_MEMO_BYTES)
        return;
    int seconds =
        two_digits(text.data + 11) * 3600 + two_digits(text.data + 14) * 60 + two_digits(text.data + 17);
    ps_day_memo memo = {.size = text.size, .midnight = time->unix_seconds - seconds};
    memcpy(memo.text, text.data, text.size);
    memset(memo.limits + text.size, UINT8_MAX, PS_MEMO_BYTES - text.size);
    for (size_t at = 11; at < text.size - suffix.size; at++) {
        if (ps_is_digit(text.data[at])) {
            memo.text[at] = '0';
            memo.limits[at] = at == 14 || at == 17 ? 5 : 9;
        }
    }
    parser->days[ps_day_memo_place(text.data, text.size)] = memo;
}

void ps_cell_time(ps_parser *parser, size_t row) {
    if (parser->dropped[row])
        return;
    cell value = read_cell(parser, PS_TIME, row);
    ps_time_rules rules = {parser->job->input.time_format, &parser->job->zone, decimal_mark(parser, value)};
    ps_timestamp time;
    ps_reading reading = ps_timestamp_parse(value.text, &rules, &time);
    if (reading == PS_AMBIGUOUS) {
        stop_at_ambiguity(parser, row, PS_TIME, value, time.fault);
    } else if (reading == PS_UNREADABLE) {
        ps_cell_reject(parser, row, PS_REJECT_TIME, PS_TIME, time.fault);
    } else {
        parser->times[row] = time.unix_seconds;
        parser->found.zone_assumed |= time.zone_assumed;
        learn_day(parser, value.text, &time);
    }
}

void ps_cell_player(ps_parser *parser, size_t row) {
    if (parser->dropped[row])
        return;
    size_t field = PS_PLAYER;
    cell value = read_cell(parser, field, row);
    if (value.kind == NOTHING && parser->columns[PS_PLAYER_FALLBACK].edges) {
        field = PS_PLAYER_FALLBACK;
        value = read_cell(parser, field, row);
    }
    const char *fault = value.kind == TEXT ? ps_player_fault(value.text) : "is neither text nor a number";
    if (fault) {
        ps_cell_reject(parser, row, PS_REJECT_PLAYER, value.kind == NOTHING ? PS_PLAYER : field, fault);
        return;
    }
    parser->found.float_players |=
        ps_slice_ends(value.text, ".0") && ps_count_digits(value.text, 0) == value.text.size - 2;
    if (value.text.size > PS_MARK_KEY_BYTES) {
        parser->any_wide = true;
        ps_buffer *kept = &parser->rebuilt_players[row];
        ps_buffer_clear(kept);
        ps_buffer_add_slice(kept, value.text);
        value.text = ps_buffer_slice(kept);
    }
    uint8_t decoded[PS_WALLET_BYTES];
    ps_mark_set_player(&parser->marks[row], ps_player_from_text(value.text, decoded));
}

void ps_cell_game(ps_parser *parser, size_t row) {
    if (parser->dropped[row])
        return;
    const ps_game_names *games = &parser->job->input.games;
    cell value = read_cell(parser, PS_GAME, row);
    size_t number;
    if (value.kind == TEXT && ps_string_set_find(&games->names, value.text, &number)) {
        parser->marks[row].game = games->ids[number];
        return;
    }
    ps_reading reading = ps_game_id_parse(value.text, decimal_mark(parser, value), &parser->marks[row].game);
    if (reading == PS_AMBIGUOUS)
        stop_at_ambiguity(parser, row, PS_GAME, value, PS_DECIMAL_REMEDY);
    else if (reading == PS_UNREADABLE)
        ps_cell_reject(parser, row, PS_REJECT_GAME, PS_GAME,
                       "is neither an id from 0 to 4294967295 nor a name in input.game_names");
}

/* "1:02:03", as Postgres prints an interval. Two parts could be hours or minutes, and are not taken. */
static bool parse_clock_duration(ps_slice text, int64_t *seconds) {
    size_t hour_digits = ps_count_digits(text, 0);
    uint64_t hours;
    if (hour_digits > 4 || !ps_parse_u64((ps_slice){text.data, hour_digits}, &hours))
        return false;
    ps_slice rest = ps_slice_from(text, hour_digits);
    if (!fits_pattern(rest, ":00:00") || rest.data[1] > '5' || rest.data[4] > '5' ||
        (rest.size > 6 && (rest.data[6] != '.' || ps_count_digits(rest, 7) != rest.size - 7)))
        return false;
    *seconds = ((int64_t)hours * 60 + two_digits(rest.data + 1)) * 60 + two_digits(rest.data + 4);
    return true;
}

void ps_cell_duration(ps_parser *parser, size_t row) {
    if (parser->dropped[row])
        return;
    const ps_input *input = &parser->job->input;
    cell value = read_cell(parser, PS_DURATION, row);
    int64_t seconds = input->default_duration;
    ps_reading reading = PS_READ;
    ps_number number;
    number.negative = false;
    if (value.kind != NOTHING && !parse_clock_duration(value.text, &seconds)) {
        reading = ps_number_parse(value.text, decimal_mark(parser, value), &number);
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
        stop_at_ambiguity(parser, row, PS_DURATION, value, PS_DECIMAL_REMEDY);
    else if (fault)
        ps_cell_reject(parser, row, PS_REJECT_DURATION, PS_DURATION, fault);
    else
        parser->durations[row] = (uint32_t)seconds;
}
