#include "aggregate/block_list.h"

#include <stdlib.h>

#include "base/spill.h"

void ps_blocks_add(ps_blocks *blocks, ps_block block) {
    *PS_APPEND(blocks->items, blocks->count) = block;
}

void ps_blocks_add_copy(void *blocks, ps_block block) {
    ps_blocks *list = blocks;
#pragma omp critical(ps_blocks)
    {
        ps_spill_add(&list->incoming, block.bytes);
        list->incoming_count++;
        ps_blocks_add(list, block);
    }
}

void ps_blocks_end_copies(ps_blocks *blocks) {
    const char *bytes = ps_spill_finish(&blocks->incoming).data;
    for (size_t i = blocks->count - blocks->incoming_count; i < blocks->count; i++) {
        blocks->items[i].bytes.data = bytes;
        bytes += blocks->items[i].bytes.size;
    }
    *PS_APPEND(blocks->owned, blocks->owned_count) = blocks->incoming;
    blocks->incoming = (ps_spill){0};
    blocks->incoming_count = 0;
}

static int by_epoch_and_partition(const void *left, const void *right) {
    const ps_block *a = left, *b = right;
    return a->epoch != b->epoch ? PS_ORDER(a->epoch, b->epoch) : PS_ORDER(a->partition, b->partition);
}

void ps_blocks_sort(ps_blocks *blocks) {
    PS_ASSERT(blocks->incoming_count == 0);
    ps_sort(blocks->items, blocks->count, sizeof *blocks->items, by_epoch_and_partition);
}

void ps_blocks_group(ps_blocks *blocks, size_t starts[PS_PARTITIONS + 1]) {
    size_t at = 0;
    ps_blocks_sort(blocks);
    for (uint32_t partition = 0; partition < PS_PARTITIONS; partition++)
        for (starts[partition] = at; at < blocks->count && blocks->items[at].partition == partition; at++)
            PS_ASSERT(blocks->items[at].epoch == blocks->items[0].epoch);
    PS_ASSERT(at == blocks->count);
    starts[PS_PARTITIONS] = at;
}

void ps_blocks_add_epoch(ps_blocks *blocks, const ps_blocks *sorted, uint32_t epoch) {
    size_t low = 0;
    for (size_t high = sorted->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (sorted->items[middle].epoch < epoch)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < sorted->count && sorted->items[low].epoch == epoch; low++)
        ps_blocks_add(blocks, sorted->items[low]);
}

void ps_blocks_free(ps_blocks *blocks) {
    for (size_t i = 0; i < blocks->owned_count; i++)
        ps_spill_free(&blocks->owned[i]);
    free(blocks->owned);
    free(blocks->items);
    *blocks = (ps_blocks){0};
}
