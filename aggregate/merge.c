#include "aggregate/merge.h"

#include <omp.h>
#include <stdlib.h>

#include "base/heap.h"
#include "base/memory.h"
#include "engine/minutes/block_writer.h"

/* Readers in a binary heap, the lowest player first. */
typedef struct {
    ps_block_reader *readers;
    size_t count;
    uint64_t seed;
} heap;

static int compare_readers(const void *left, const void *right) {
    const ps_block_reader *a = left, *b = right;
    return a->hash != b->hash ? PS_ORDER(a->hash, b->hash) : ps_player_compare(a->player, b->player);
}

static void sift_down(heap *queue, size_t parent) {
    ps_heap_sift_down(queue->readers, queue->count, sizeof *queue->readers, compare_readers, parent);
}

static void read_player(const heap *queue, ps_block_reader *reader) {
    bool intact = ps_block_read_player(reader);
    PS_ASSERT(intact);
    /* With a single block there is nothing to order. */
    if (queue->count > 1)
        reader->hash = ps_player_hash(reader->player, queue->seed);
}

/* Takes the runs of the lowest reader's player. False once no other reader can hold that player. */
static bool take_runs(heap *queue, ps_runs *runs) {
    ps_block_reader *top = &queue->readers[0];
    ps_block_reader taken = *top;
    bool alone = queue->count == 1;
    bool intact = ps_block_read_runs(top, runs);
    PS_ASSERT(intact);
    if (top->at == top->end)
        *top = queue->readers[--queue->count];
    else
        read_player(queue, top);
    if (alone)
        return false;
    sift_down(queue, 0);
    return compare_readers(top, &taken) == 0;
}

static int by_game_and_minute(const void *left, const void *right) {
    const ps_run *a = left, *b = right;
    return a->game != b->game ? PS_ORDER(a->game, b->game) : PS_ORDER(a->first, b->first);
}

static void unite(ps_runs *runs) {
    ps_sort(runs->items, runs->count, sizeof *runs->items, by_game_and_minute);
    ps_run *kept = runs->items;
    for (size_t i = 1; i < runs->count; i++) {
        ps_run run = runs->items[i];
        if (run.game == kept->game && run.first <= kept->last + 1)
            kept->last = PS_MAX(kept->last, run.last);
        else
            *++kept = run;
    }
    runs->count = (size_t)(kept - runs->items) + 1;
}

static void visit_partition(const ps_block *blocks, size_t count, uint64_t seed, ps_play_visitor *visit,
                            void *context) {
    heap queue = {ps_alloc(count, sizeof *queue.readers), count, seed};
    ps_runs runs = {0};
    for (size_t i = count; i-- > 0;) {
        queue.readers[i] = ps_block_open(blocks[i].bytes);
        read_player(&queue, &queue.readers[i]);
        sift_down(&queue, i);
    }
    while (queue.count > 0) {
        ps_player player = queue.readers[0].player;
        bool several = false;
        runs.count = 0;
        while (take_runs(&queue, &runs))
            several = true;
        if (several)
            unite(&runs);
        visit(context, &(ps_play){player, blocks[0].partition, runs.items, runs.count});
    }
    free(runs.items);
    free(queue.readers);
}

void ps_merge_visit(ps_blocks *blocks, uint64_t seed, ps_play_visitor *visit, void *context) {
    size_t starts[PS_PARTITIONS + 1] = {0};
    ps_blocks_sort(blocks);
    for (size_t i = 0; i < blocks->count; i++) {
        PS_ASSERT(blocks->items[i].epoch == blocks->items[0].epoch &&
                  blocks->items[i].partition < PS_PARTITIONS);
        starts[blocks->items[i].partition + 1]++;
    }
    for (size_t i = 0; i < PS_PARTITIONS; i++)
        starts[i + 1] += starts[i];
#pragma omp parallel for schedule(dynamic)
    for (size_t i = 0; i < PS_PARTITIONS; i++)
        if (starts[i + 1] > starts[i])
            visit_partition(blocks->items + starts[i], starts[i + 1] - starts[i], seed, visit, context);
}

static void write_play(void *writers, const ps_play *play) {
    ps_block_writer *own = (ps_block_writer *)writers + omp_get_thread_num();
    if (own->partition != play->partition)
        ps_block_finish(own);
    own->partition = play->partition;
    ps_block_write(own, play->player, play->runs, play->run_count);
}

void ps_merge_blocks(ps_blocks *blocks, uint64_t seed, ps_blocks *merged) {
    if (blocks->count == 0)
        return;
    size_t threads = (size_t)omp_get_max_threads();
    ps_block_writer *writers = ps_alloc(threads, sizeof *writers);
    for (size_t i = 0; i < threads; i++)
        writers[i] = (ps_block_writer){blocks->items[0].epoch, 0, ps_blocks_add_copy, .sink_context = merged};
    ps_merge_visit(blocks, seed, write_play, writers);
    for (size_t i = 0; i < threads; i++)
        ps_block_finish(&writers[i]);
    ps_blocks_end_copies(merged);
    free(writers);
}
