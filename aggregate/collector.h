/* One thread's way into an aggregator: marks go through its caches, and on in batches for each partition. */
#ifndef PS_AGGREGATE_COLLECTOR_H
#define PS_AGGREGATE_COLLECTOR_H

#include "aggregate/aggregate.h"
#include "aggregate/block_list.h"
#include "aggregate/marks/cache.h"

typedef struct ps_collector ps_collector;

ps_collector *ps_collector_create(ps_aggregator *aggregator, ps_absorber *absorb);
/* The thread's one, which the collector follows once for each mark. */
ps_lookahead *ps_collector_lookahead(ps_collector *collector);
/* Takes up to PS_MARK_BATCH marks, and may overwrite them. `any_wide` must be true if one of them is wide. */
void ps_collector_add(ps_collector *collector, ps_mark *marks, size_t count, bool any_wide);
/* Adds minutes `first` to `last`, counted from the genesis, for the player and game of `mark`. */
void ps_collector_add_span(ps_collector *collector, const ps_mark *mark, uint32_t first, uint32_t last);
/* Passes on all that it holds, and frees it. */
void ps_collector_finish(ps_collector *collector);

/* Adds the same minute sets to `reseeded`, partitioned and ordered by another seed, and sorts that list. */
void ps_blocks_reseed(const ps_blocks *blocks, uint64_t seed, size_t budget_bytes, ps_blocks *reseeded);

#endif
