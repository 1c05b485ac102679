#include "ingest/rows/values/hour_memo.h"

/* Learning costs two more readings, so where memos keep missing, only some misses teach one. */
enum { EAGER_MISSES = 256, LATER_MISSES_EACH = 8, SHORTEST_TIME = 10 };

void ps_hour_memos_clear(ps_hour_memos *memos) {
    memset(memos->sizes, 0, sizeof memos->sizes);
    memos->misses = 0;
}

/* Frees the digits of "MM", "MM:SS" or "MM:SS.fff". */
static void free_clock(ps_hour_memo *memo, ps_slice clock) {
    size_t size = memo->has_seconds ? strlen("MM:SS") : strlen("MM");
    if (memo->has_seconds && clock.size > size && (clock.data[size] == '.' || clock.data[size] == ','))
        size += 1 + ps_count_digits(clock, size + 1);
    for (size_t i = 0; i < size; i++) {
        if (!ps_is_digit(clock.data[i]))
            continue;
        memo->text[memo->minutes_at + i] = '0';
        memo->limits[memo->minutes_at + i] = i == 0 || i == 3 ? 5 : 9;
    }
}

static bool reads_as_foretold(const ps_hour_memo *memo, ps_slice text, const ps_time_rules *rules) {
    ps_timestamp time;
    return ps_timestamp_parse(text, rules, &time) == PS_READ &&
           time.unix_seconds == ps_hour_memo_time(memo, text.data);
}

/* The hour's first and last times must both be read as the memo would have it. */
static bool try_colon(ps_hour_memo *memo, ps_slice text, size_t colon, const ps_time_rules *rules,
                      int64_t unix_seconds) {
    const ps_slice clock = ps_slice_from(text, colon + 1);
    if (!ps_fits_pattern(clock, "00"))
        return false;
    *memo =
        (ps_hour_memo){.minutes_at = (uint8_t)(colon + 1), .has_seconds = ps_fits_pattern(clock, "00:00")};
    memcpy(memo->text, text.data, text.size);
    memset(memo->limits + text.size, UINT8_MAX, sizeof memo->limits - text.size);
    memo->start = unix_seconds - ps_hour_memo_time(memo, text.data);
    free_clock(memo, clock);
    char last[PS_HOUR_MEMO_BYTES] = {0};
    for (size_t i = 0; i < text.size; i++)
        last[i] = (char)(memo->text[i] + memo->limits[i]);
    /* Unlike the minutes, so that a pattern which has the two the other way round shows. */
    if (memo->has_seconds)
        last[memo->minutes_at + 4] = '8';
    return reads_as_foretold(memo, (ps_slice){memo->text, text.size}, rules) &&
           reads_as_foretold(memo, (ps_slice){last, text.size}, rules);
}

void ps_hour_memos_learn(ps_hour_memos *memos, ps_slice text, const ps_time_rules *rules,
                         int64_t unix_seconds) {
    const char *first = memchr(text.data, ':', text.size);
    if (!first || text.size < SHORTEST_TIME || text.size >= PS_HOUR_MEMO_BYTES ||
        (++memos->misses > EAGER_MISSES && memos->misses % LATER_MISSES_EACH))
        return;
    const size_t place = ps_hour_memo_place(text.data, text.size, (size_t)(first - text.data));
    ps_hour_memo memo;
    for (size_t colon = (size_t)(first - text.data); colon < text.size; colon++) {
        if (text.data[colon] == ':' && try_colon(&memo, text, colon, rules, unix_seconds)) {
            memos->items[place] = memo;
            memos->sizes[place] = (uint8_t)text.size;
            return;
        }
    }
}
