#include "base/calendar.h"

#include <inttypes.h>
#include <string.h>
#include <time.h>

static bool is_leap(int year) {
    return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
}

bool ps_date_valid(int year, int month, int day) {
    static const int lengths[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    return year >= 1 && year <= 9999 && month >= 1 && month <= 12 && day >= 1 &&
           day <= lengths[month - 1] + (month == 2 && is_leap(year));
}

int64_t ps_days_from_date(int year, int month, int day) {
    static const int days_before[] = {0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334};
    enum { DAYS_BEFORE_1970 = 719162 };
    int64_t past = year - 1;
    return past * 365 + past / 4 - past / 100 + past / 400 + days_before[month - 1] +
           (month > 2 && is_leap(year)) + day - 1 - DAYS_BEFORE_1970;
}

ps_phrase ps_time_text(int64_t unix_seconds) {
    time_t seconds = unix_seconds;
    struct tm parts;
    if (!gmtime_r(&seconds, &parts))
        return ps_phrase_of("%" PRId64, unix_seconds);
    return ps_phrase_of("%04d-%02d-%02dT%02d:%02d:%02dZ", parts.tm_year + 1900, parts.tm_mon + 1,
                        parts.tm_mday, parts.tm_hour, parts.tm_min, parts.tm_sec);
}

ps_phrase ps_date_text(int64_t unix_seconds) {
    ps_phrase date = ps_time_text(unix_seconds);
    date.text[strcspn(date.text, "T")] = '\0';
    return date;
}

ps_phrase ps_duration_text(uint64_t seconds) {
    if (seconds < 120)
        return ps_counted(seconds, "second");
    if (seconds < 7200)
        return ps_counted(seconds / 60, "minute");
    if (seconds / PS_EPOCH_SECONDS < 2)
        return ps_counted(seconds / 3600, "hour");
    return ps_counted(seconds / PS_EPOCH_SECONDS, "day");
}

int64_t ps_epoch_start(int64_t genesis, uint32_t epoch) {
    return genesis + (int64_t)epoch * PS_EPOCH_SECONDS;
}

int64_t ps_epoch_at(int64_t genesis, int64_t unix_seconds) {
    return ps_floor_divide(unix_seconds - genesis, PS_EPOCH_SECONDS);
}

ps_phrase ps_epoch_text(int64_t genesis, uint32_t epoch) {
    return ps_phrase_of("epoch %" PRIu32 " (%s)", epoch, ps_date_text(ps_epoch_start(genesis, epoch)).text);
}

static bool parse_date(const char *text, int64_t *midnight) {
    uint64_t year, month, day;
    if (strlen(text) != 10 || text[4] != '-' || text[7] != '-' || !ps_parse_u64((ps_slice){text, 4}, &year) ||
        !ps_parse_u64((ps_slice){text + 5, 2}, &month) || !ps_parse_u64((ps_slice){text + 8, 2}, &day) ||
        !ps_date_valid((int)year, (int)month, (int)day))
        return false;
    *midnight = ps_days_from_date((int)year, (int)month, (int)day) * PS_EPOCH_SECONDS;
    return true;
}

bool ps_epoch_parse(int64_t genesis, const char *text, uint32_t *epoch) {
    int64_t midnight;
    uint64_t number;
    if (parse_date(text, &midnight))
        number = (uint64_t)ps_epoch_at(genesis, midnight + PS_EPOCH_SECONDS - 1);
    else if (!ps_parse_u64(ps_slice_of(text), &number))
        return false;
    *epoch = (uint32_t)number;
    return number < UINT32_MAX;
}
