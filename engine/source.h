/* Where minute sets came from, and what an ingest holds before it is published. */
#ifndef PS_ENGINE_SOURCE_H
#define PS_ENGINE_SOURCE_H

#include "engine/base/calendar.h"
#include "engine/base/codec.h"
#include "engine/minutes/block.h"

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

/* Starts zeroed. Dropping it leaves no trace, which is how dry runs and refusals store nothing. */
typedef struct {
    uint64_t seed;
    ps_blocks blocks;   /* Sorted. */
    ps_sources sources; /* Sorted; each epoch with blocks has one at least. */
    ps_blocks merged;   /* What publishing made of them and their stored neighbours. */
    void *mapping;      /* The scratch file that the blocks point into, or NULL. */
    size_t mapping_bytes;
} ps_staged;

/* Needed when another process created the store, with its own seed, during the ingest. */
void ps_staged_reseed(ps_staged *staged, uint64_t seed, size_t budget_bytes);
/* For what comes from outside: checks each block, and that a source accounts for it. */
bool ps_staged_is_sound(const ps_staged *staged);
/* Merges sound blocks if there are many to a partition, so that the store is as small under any budget. */
void ps_staged_compact(ps_staged *staged);
/* Adds a copy of play that has any other seed. */
void ps_staged_absorb(ps_staged *staged, const ps_staged *more, size_t budget_bytes);
void ps_staged_free(ps_staged *staged);

#endif
