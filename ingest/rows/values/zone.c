#include "ingest/rows/values/zone.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/calendar.h"
#include "base/files.h"
#include "base/memory.h"

/* The C library takes any unknown name for UTC, so the zone's file is checked first. */
static char *find_zone_file(const char *name) {
    const char *folder = getenv("TZDIR");
    char *path = ps_format("%s/%s", folder && *folder ? folder : "/usr/share/zoneinfo", name);
    ps_buffer content = {0};
    ps_error ignored;
    /* These two are the machine's own zone, which must never move a cut-off. */
    bool named = name[0] != '/' && !strstr(name, "..") && strcmp(name, "localtime") != 0 &&
                 strcmp(name, "posixrules") != 0;
    if (!named || ps_file_read(path, 1 << 20, &content, &ignored) != PS_OK ||
        !ps_slice_starts(ps_buffer_slice(&content), "TZif")) {
        free(path);
        path = NULL;
    }
    ps_buffer_free(&content);
    return path;
}

static int64_t offset_at(int64_t unix_seconds) {
    time_t seconds = unix_seconds;
    struct tm parts;
    return localtime_r(&seconds, &parts) ? parts.tm_gmtoff : 0;
}

static void tabulate(ps_zone *zone, int64_t until) {
    int64_t offset = offset_at(0);
    *PS_APPEND(zone->periods, zone->count) = (ps_zone_period){INT64_MIN, offset};
    for (int64_t day = 0; day < until; day += PS_EPOCH_SECONDS) {
        int64_t before = day, after = day + PS_EPOCH_SECONDS;
        if (offset_at(after) == offset)
            continue;
        while (after - before > 1) {
            int64_t middle = before + (after - before) / 2;
            *(offset_at(middle) == offset ? &before : &after) = middle;
        }
        offset = offset_at(after);
        *PS_APPEND(zone->periods, zone->count) = (ps_zone_period){after, offset};
    }
}

ps_status ps_zone_load(const char *name, int64_t until, ps_zone *zone, ps_error *error) {
    if (ps_slice_is_any_case(ps_slice_of(name), "UTC"))
        return PS_OK;
    char *path = find_zone_file(name);
    if (!path)
        return ps_fail(
            error, PS_USAGE,
            "input.timezone: there is no zone %s. Give an IANA name such as Europe/Berlin, and check "
            "that the tzdata package is installed",
            ps_quoted(ps_slice_of(name)).text);
    const char *current = getenv("TZ");
    char *saved = current ? ps_format("%s", current) : NULL;
    setenv("TZ", path, 1);
    tzset();
    tabulate(zone, until);
    if (saved)
        setenv("TZ", saved, 1);
    else
        unsetenv("TZ");
    tzset();
    free(saved);
    free(path);
    return PS_OK;
}

void ps_zone_codec(ps_codec *codec, void *zone) {
    ps_zone *table = zone;
    PS_CODEC_ARRAY(codec, table->periods, table->count);
    for (size_t i = 0; i < table->count; i++) {
        ps_codec_i64(codec, &table->periods[i].from);
        ps_codec_i64(codec, &table->periods[i].offset_seconds);
    }
}

void ps_zone_free(ps_zone *zone) {
    free(zone->periods);
    *zone = (ps_zone){0};
}

/* The table ends about now, so the times of play are in its last few periods. */
static size_t period_at(const ps_zone *zone, int64_t unix_seconds) {
    size_t period = zone->count - (zone->count > 0);
    while (period > 0 && zone->periods[period].from > unix_seconds)
        period--;
    return period;
}

bool ps_zone_to_utc(const ps_zone *zone, int64_t local_seconds, int64_t *unix_seconds) {
    *unix_seconds = local_seconds;
    if (zone->count == 0)
        return true;
    size_t last = period_at(zone, local_seconds + PS_EPOCH_SECONDS);
    for (size_t i = period_at(zone, local_seconds - PS_EPOCH_SECONDS); i <= last; i++) {
        *unix_seconds = local_seconds - zone->periods[i].offset_seconds;
        if (period_at(zone, *unix_seconds) == i)
            return true;
    }
    return false;
}

bool ps_zone_steady_around(const ps_zone *zone, int64_t unix_seconds) {
    return period_at(zone, unix_seconds - PS_EPOCH_SECONDS) ==
           period_at(zone, unix_seconds + PS_EPOCH_SECONDS);
}
