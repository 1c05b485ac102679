/* Where minute sets came from. */
#ifndef PS_ENGINE_MINUTES_SOURCE_H
#define PS_ENGINE_MINUTES_SOURCE_H

#include "base/calendar.h"
#include "base/codec.h"

typedef struct {
    uint64_t rows; /* All of them: accepted, skipped and rejected. */
    uint64_t skipped_events;
    uint64_t skipped_early; /* Rows that end before the genesis. */
    uint64_t early_seconds;
    uint64_t rejected;
} ps_row_counts;

uint64_t ps_rows_skipped(const ps_row_counts *counts);
uint64_t ps_rows_accepted(const ps_row_counts *counts);
void ps_row_counts_add(ps_row_counts *sum, const ps_row_counts *part);

/* What reading one file found. The times are those of accepted rows, and 0 without any. */
typedef struct {
    uint64_t digest[2]; /* Of the decoded text. */
    ps_row_counts counts;
    int64_t first_time;
    int64_t last_time;
    int64_t last_past_time; /* The latest that was not in the future when it was read. */
} ps_source_facts;

void ps_source_facts_codec(ps_codec *codec, ps_source_facts *facts);

/* One file's part in one epoch. */
typedef struct {
    uint32_t epoch;
    char *name;
    uint64_t size_bytes;
    int64_t modified_ns; /* 0 for a pipe. */
    uint64_t settings_digest;
    uint32_t epoch_count; /* How many epochs the file has a part in. */
    ps_source_facts facts;
    uint64_t rows_by_hour[PS_EPOCH_HOURS];
    bool repeat; /* The epoch already had this content. */
    bool late;   /* It came after the epoch's plan was frozen. Worked out on reading, not stored. */
} ps_source;

/* Starts zeroed. */
typedef struct {
    ps_source *items;
    size_t count;
} ps_sources;

/* Adds a copy. */
ps_source *ps_sources_add(ps_sources *sources, const ps_source *source);
/* Adds copies of those that belong to the epoch, and marks the repeats. Passes over a file that is listed
 * already, with the same name and time. True if any content is new. */
bool ps_sources_unite(ps_sources *sources, const ps_sources *more, uint32_t epoch);
/* Sums all but the repeats. */
void ps_sources_rows_by_hour(const ps_sources *sources, uint64_t rows_by_hour[PS_EPOCH_HOURS]);
/* By epoch, then name. */
void ps_sources_sort(ps_sources *sources);
void ps_sources_codec(ps_codec *codec, void *sources);
void ps_sources_free(ps_sources *sources);

#endif
