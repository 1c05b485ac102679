/* A time zone as a table, so that parsing needs neither files nor the C library's lock. */
#ifndef PS_INGEST_ROWS_VALUES_ZONE_H
#define PS_INGEST_ROWS_VALUES_ZONE_H

#include "base/codec.h"

typedef struct {
    int64_t from; /* In Unix seconds. */
    int64_t offset_seconds;
} ps_zone_period;

/* Zeroed, it is UTC. */
typedef struct {
    ps_zone_period *periods;
    size_t count;
} ps_zone;

/* Reads an IANA zone, up to the time `until`. Sets TZ for a moment, so no other thread may be running. */
ps_status ps_zone_load(const char *name, int64_t until, ps_zone *zone, ps_error *error);
void ps_zone_codec(ps_codec *codec, void *zone);
void ps_zone_free(ps_zone *zone);

/* Converts a clock reading, counted like Unix time. Of a repeated hour it takes the first pass. False for a
 * time that the clocks skipped. */
bool ps_zone_to_utc(const ps_zone *zone, int64_t local_seconds, int64_t *unix_seconds);
/* Whether the clocks stay as they are from a day before that time to a day after it. */
bool ps_zone_steady_around(const ps_zone *zone, int64_t unix_seconds);

#endif
