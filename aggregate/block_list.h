/* A list of blocks, which may own their bytes. */
#ifndef PS_AGGREGATE_BLOCK_LIST_H
#define PS_AGGREGATE_BLOCK_LIST_H

#include "base/spill.h"
#include "engine/minutes/block.h"

/* Starts zeroed. Owns the list, and the bytes that were added with ps_blocks_add_copy. */
typedef struct {
    ps_block *items;
    size_t count;
    ps_spill incoming; /* The bytes of the last `incoming_count` blocks. */
    size_t incoming_count;
    ps_spill *owned;
    size_t owned_count;
} ps_blocks;

void ps_blocks_add(ps_blocks *blocks, ps_block block);
/* A ps_block_sink for a ps_blocks. The list can be used again only after ps_blocks_end_copies. */
void ps_blocks_add_copy(void *blocks, ps_block block);
void ps_blocks_end_copies(ps_blocks *blocks);
/* By epoch, then partition. */
void ps_blocks_sort(ps_blocks *blocks);
/* Sorts one epoch's blocks. Those of partition `p` then run from `starts[p]` up to `starts[p + 1]`. */
void ps_blocks_group(ps_blocks *blocks, size_t starts[PS_PARTITIONS + 1]);
/* Adds the blocks of one epoch from a sorted list, borrowing their bytes. */
void ps_blocks_add_epoch(ps_blocks *blocks, const ps_blocks *sorted, uint32_t epoch);
void ps_blocks_free(ps_blocks *blocks);

#endif
