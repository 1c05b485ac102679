/* Times in every form that docs/telemetry.md lists. */
#ifndef PS_INGEST_ROWS_VALUES_TIMESTAMP_H
#define PS_INGEST_ROWS_VALUES_TIMESTAMP_H

#include "ingest/rows/values/number.h"
#include "ingest/rows/values/zone.h"

typedef struct {
    const char *format; /* Empty, "dmy", "mdy", "ymd", "serial", or a strptime pattern, which may hold %f. */
    const ps_zone *zone;
    ps_decimal_mark decimal;
    bool local_numbers; /* A Unix number is a reading of the zone's clock. */
} ps_time_rules;

typedef struct {
    int64_t unix_seconds;
    bool zone_assumed;
    const char *fault; /* Why it was not read: the rest of a sentence that starts with the value. */
} ps_timestamp;

/* `text` is trimmed. */
ps_reading ps_timestamp_parse(ps_slice text, const ps_time_rules *rules, ps_timestamp *time);

bool ps_time_format_is_pattern(const char *format);
bool ps_time_format_valid(const char *format);

#define PS_SERIAL_REMEDY \
    "looks like a spreadsheet's serial date. Set input.time_format = serial to read it so"

#endif
