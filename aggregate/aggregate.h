/* Marks from many threads in, blocks out. Memory follows the distinct marks, not the rows, and past a
 * budget partitions are sealed early, which gives more blocks with the same union. */
#ifndef PS_AGGREGATE_AGGREGATE_H
#define PS_AGGREGATE_AGGREGATE_H

#include "aggregate/marks/pool.h"
#include "aggregate/spans.h"
#include "engine/minutes/block.h"
#include "engine/minutes/mark.h"

typedef struct ps_aggregator ps_aggregator;

ps_aggregator *ps_aggregator_create(uint64_t seed, size_t budget_bytes, ps_block_sink *sink,
                                    void *sink_context);
uint64_t ps_aggregator_seed(const ps_aggregator *aggregator);
size_t ps_aggregator_budget(const ps_aggregator *aggregator);
/* Where collectors get their pages, and leave them at the end. */
ps_pool *ps_aggregator_pool(ps_aggregator *aggregator);
/* Takes a page that starts with `count` records of one width class, whose players all belong to the partition
 * `number`. Gives a free page for it. Safe from any thread. */
char *ps_aggregator_add(ps_aggregator *aggregator, uint32_t number, size_t width_class, char *page,
                        size_t count);
/* Passes long spans straight on as blocks. Safe from any thread. */
void ps_aggregator_add_spans(ps_aggregator *aggregator, ps_spans *spans);

/* Seals what is left, in parallel, once every collector has finished. */
void ps_aggregator_seal(ps_aggregator *aggregator);
void ps_aggregator_free(ps_aggregator *aggregator);

#endif
