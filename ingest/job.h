/* Everything that reading telemetry depends on, in a form that can be handed to another process. */
#ifndef PS_INGEST_JOB_H
#define PS_INGEST_JOB_H

#include "base/string_set.h"
#include "ingest/rows/names.h"
#include "ingest/rows/values/timestamp.h"

typedef enum { PS_UNIT_SECONDS, PS_UNIT_MILLISECONDS, PS_UNIT_MINUTES, PS_UNITS } ps_duration_unit;

/* Whole seconds; above PS_MAX_DURATION_SECONDS for a duration that is. */
static inline uint32_t ps_duration_seconds(uint32_t count, ps_duration_unit unit) {
    if (unit == PS_UNIT_MINUTES)
        return (count < PS_MAX_DURATION_SECONDS ? count : PS_MAX_DURATION_SECONDS) * 60;
    return unit == PS_UNIT_MILLISECONDS ? count / 1000 : count;
}

/* Starts zeroed. */
typedef struct {
    ps_string_set names;
    uint32_t *ids; /* By the name's number. */
} ps_game_names;

/* The input.* settings that decide what a row means. Starts zeroed, and owns its texts. */
typedef struct {
    char *fields[PS_FIELDS]; /* NULL or empty: look for the usual names. */
    bool duration_optional;  /* Although it is named, as by a preset. */
    ps_string_set events;
    bool marks_end;
    ps_duration_unit duration_unit;
    uint32_t default_duration;
    char *time_format;
    char *zone_name;
    ps_decimal_mark decimal;
    ps_game_names games;
} ps_input;

typedef struct {
    ps_input input;
    ps_zone zone;
    int64_t genesis;
    int64_t now;
    uint64_t seed;
    uint64_t budget_bytes;
    uint32_t max_rejected_bps;
    uint32_t threads;
    uint32_t chunk_bytes; /* PS_CHUNK_BYTES; tests take less, to put boundaries everywhere. */
    bool preview;
    bool must_confine;
} ps_job;

/* False if the name already has another id. */
bool ps_game_names_add(ps_game_names *games, ps_slice name, uint32_t id);

/* Changes whenever the same bytes could be read another way. */
uint64_t ps_input_digest(const ps_input *input);
/* The names that each field may go by. */
void ps_input_names(const ps_input *input, ps_names *names);

void ps_job_codec(ps_codec *codec, void *job);
void ps_job_free(ps_job *job);

#endif
