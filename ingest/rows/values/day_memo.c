#include "ingest/rows/values/day_memo.h"

#include <string.h>

#include "base/calendar.h"
#include "ingest/rows/values/clock_text.h"

void ps_day_memos_clear(ps_day_memo days[PS_DAY_MEMOS]) {
    for (size_t i = 0; i < PS_DAY_MEMOS; i++)
        days[i].size = SIZE_MAX;
}

bool ps_day_memos_learn(ps_day_memo days[PS_DAY_MEMOS], ps_slice text, const ps_time_rules *rules,
                        const ps_timestamp *time) {
    if (!ps_fits_pattern(text, "0000-00-00?00:00:00") || (text.data[10] != 'T' && text.data[10] != ' ') ||
        ps_time_format_is_pattern(rules->format) || time->unix_seconds < PS_EPOCH_SECONDS ||
        ps_two_digits(text.data + 11) > 23 || ps_two_digits(text.data + 17) > 59 ||
        (time->zone_assumed && !ps_zone_steady_around(rules->zone, time->unix_seconds)))
        return false;
    ps_slice suffix = ps_slice_from(text, 19);
    if (ps_slice_starts(suffix, "."))
        for (suffix = ps_slice_from(suffix, 1); suffix.size && ps_is_digit(suffix.data[0]);)
            suffix = ps_slice_from(suffix, 1);
    bool plain_zone = suffix.size == 0 || ps_slice_is(suffix, "Z") || ps_slice_is(suffix, " UTC") ||
                      (suffix.size <= 6 && (suffix.data[0] == '+' || suffix.data[0] == '-'));
    if (!plain_zone || text.size > PS_MEMO_BYTES)
        return false;
    int seconds = ps_two_digits(text.data + 11) * 3600 + ps_two_digits(text.data + 14) * 60 +
                  ps_two_digits(text.data + 17);
    ps_day_memo memo = {.size = text.size, .midnight = time->unix_seconds - seconds};
    memcpy(memo.text, text.data, text.size);
    memset(memo.limits + text.size, UINT8_MAX, PS_MEMO_BYTES - text.size);
    for (size_t at = 11; at < text.size - suffix.size; at++) {
        if (ps_is_digit(text.data[at])) {
            memo.text[at] = '0';
            memo.limits[at] = at == 14 || at == 17 ? 5 : 9;
        }
    }
    days[ps_day_memo_place(ps_day_hash(text.data, text.size), text.size)] = memo;
    return true;
}
