/* The one way to read minute sets: the union of any blocks, stored or staged, player by player. */
#ifndef PS_AGGREGATE_MERGE_H
#define PS_AGGREGATE_MERGE_H

#include "engine/minutes/block.h"

/* All that one player played in one epoch. It lasts for one call of the visitor. */
typedef struct {
    ps_player player;
    uint32_t partition;
    const ps_run *runs; /* By game and minute; they neither overlap nor touch. */
    size_t run_count;
} ps_play;

typedef void ps_play_visitor(void *context, const ps_play *play);

/* Visits each player of one epoch's valid blocks once, and sorts the list. Partitions run in parallel, each
 * on one thread and in block order; omp_get_thread_num() tells the visitor which thread it is on. */
void ps_merge_visit(ps_blocks *blocks, uint64_t seed, ps_play_visitor *visit, void *context);

/* Adds the union to `merged`, as new blocks. */
void ps_merge_blocks(ps_blocks *blocks, uint64_t seed, ps_blocks *merged);

/* The minutes of the game whose runs start at `*at`, which moves on to the next game. */
uint32_t ps_play_next_game(const ps_play *play, size_t *at);

#endif
