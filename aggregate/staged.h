/* What an ingest or a merge holds before it is published. */
#ifndef PS_AGGREGATE_STAGED_H
#define PS_AGGREGATE_STAGED_H

#include "aggregate/block_list.h"
#include "engine/minutes/source.h"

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
/* Checks each block, and that a source accounts for it. */
bool ps_staged_is_sound(const ps_staged *staged);
/* Merges sound blocks if there are many to a partition, so that the store is as small under any budget. */
void ps_staged_compact(ps_staged *staged);
/* Adds a copy of play that has any other seed. */
void ps_staged_absorb(ps_staged *staged, const ps_staged *more, size_t budget_bytes);
void ps_staged_free(ps_staged *staged);

#endif
