/* Turns one partition's marks into blocks. */
#ifndef PS_AGGREGATE_MARKS_SEAL_H
#define PS_AGGREGATE_MARKS_SEAL_H

#include "aggregate/marks/pile.h"
#include "engine/minutes/block.h"

/* `piles` has one for each lane, and may hold repeats. They are left as they are. */
void ps_seal(const ps_pile *piles, uint32_t partition, uint64_t seed, ps_block_sink *sink,
             void *sink_context);

#endif
