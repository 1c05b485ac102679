/* The one way to read minute sets: the union of any blocks, stored or staged, player by player. */
#ifndef PS_AGGREGATE_MERGE_H
#define PS_AGGREGATE_MERGE_H

#include "aggregate/block_list.h"
#include "engine/minutes/play.h"

/* What they get lasts for one call. */
typedef void ps_play_visitor(void *context, const ps_play *play);
typedef void ps_plays_visitor(void *context, const ps_plays *plays);

/* Visits each player of one epoch's valid blocks once, and sorts the list. Partitions run in parallel, each
 * on one thread and in block order; omp_get_thread_num() tells the visitor which thread it is on. */
void ps_merge_visit(ps_blocks *blocks, uint64_t seed, ps_play_visitor *visit, void *context);
/* The same, a batch at a time. */
void ps_merge_visit_batches(ps_blocks *blocks, uint64_t seed, ps_plays_visitor *visit, void *context);
/* The players of one valid block, in its order, and on the caller's thread. */
void ps_merge_visit_block(ps_block block, ps_plays_visitor *visit, void *context);

/* Adds the union to `merged`, as new blocks. */
void ps_merge_blocks(ps_blocks *blocks, uint64_t seed, ps_blocks *merged);

#endif
