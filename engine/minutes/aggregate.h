/* Marks from many threads in, blocks out. Memory follows the distinct marks, not the rows, and past a
 * budget partitions are sealed early, which gives more blocks with the same union. */
#ifndef PS_ENGINE_MINUTES_AGGREGATE_H
#define PS_ENGINE_MINUTES_AGGREGATE_H

#include "engine/minutes/block.h"
#include "engine/minutes/mark.h"

typedef struct ps_aggregator ps_aggregator;
/* One thread's way in. */
typedef struct ps_collector ps_collector;

ps_aggregator *ps_aggregator_create(uint64_t seed, size_t budget_bytes, ps_block_sink *sink,
                                    void *sink_context);
/* Seals what is left, in parallel, once every collector has finished. */
void ps_aggregator_seal(ps_aggregator *aggregator);
void ps_aggregator_free(ps_aggregator *aggregator);

ps_collector *ps_collector_create(ps_aggregator *aggregator);
/* Takes up to PS_MARK_BATCH marks, and may overwrite them. `any_wide` must be true if one of them is wide. */
void ps_collector_add(ps_collector *collector, ps_mark *marks, size_t count, bool any_wide);
/* Adds minutes `first` to `last`, counted from the genesis, for the player and game of `mark`. */
void ps_collector_add_span(ps_collector *collector, const ps_mark *mark, uint32_t first, uint32_t last);
/* Passes on all that it holds, and frees it. */
void ps_collector_finish(ps_collector *collector);

/* Adds the same minute sets to `reseeded`, partitioned and ordered by another seed, and sorts that list. */
void ps_blocks_reseed(const ps_blocks *blocks, uint64_t seed, size_t budget_bytes, ps_blocks *reseeded);

#endif
