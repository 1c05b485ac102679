#include "aggregate/merge.h"

#include <omp.h>
#include <stdlib.h>

#include "base/heap.h"
#include "base/memory.h"
#include "engine/minutes/block_writer.h"

/* What the readers of a partition's blocks decode ahead between them. There can be thousands of them. */
enum { RUNS_AHEAD = 8 * PS_PLAY_BATCH };

/* At one player of a block. */
typedef struct {
    ps_slice rest;
    ps_plays plays;
    uint64_t *hashes; /* Of those players. */
    size_t at;
} reader;

typedef struct {
    uint64_t hash;
    reader *source;
} head;

/* Each reader's player in a binary heap, the lowest first. */
typedef struct {
    head *heads;
    size_t count;
    uint64_t seed;
} heap;

static ps_player player_of(const reader *source) {
    return source->plays.players[source->at];
}

static inline int compare_heads(const void *left, const void *right) {
    const head *a = left, *b = right;
    return a->hash != b->hash ? PS_ORDER(a->hash, b->hash)
                              : ps_player_compare(player_of(a->source), player_of(b->source));
}

static void sift_down(heap *queue, size_t parent) {
    ps_heap_sift_down(queue->heads, queue->count, sizeof *queue->heads, compare_heads, parent);
}

static void read_batch(ps_slice *rest, ps_plays *plays) {
    const bool intact = ps_block_read(rest, plays);
    PS_ASSERT(intact);
}

/* False at the block's end. */
static bool refill(reader *source, uint64_t seed) {
    /* One player's runs can take megabytes. */
    free(source->plays.runs.items);
    source->plays.runs = (ps_runs){0};
    if (source->rest.size == 0)
        return false;
    read_batch(&source->rest, &source->plays);
    for (size_t i = 0; i < source->plays.count; i++)
        source->hashes[i] = ps_player_hash(source->plays.players[i], seed);
    source->at = 0;
    return true;
}

/* Takes the runs of the lowest head. False once no other reader can hold that player. */
static bool take_runs(heap *queue, ps_runs *runs) {
    head *top = &queue->heads[0];
    const uint64_t hash = top->hash;
    reader *source = top->source;
    const ps_play play = ps_play_at(&source->plays, source->at++);
    memcpy(ps_runs_reserve(runs, play.run_count), play.runs, play.run_count * sizeof *play.runs);
    runs->count += play.run_count;
    if (source->at < source->plays.count || refill(source, queue->seed))
        top->hash = source->hashes[source->at];
    else
        *top = queue->heads[--queue->count];
    sift_down(queue, 0);
    return queue->count > 0 && top->hash == hash &&
           ps_player_compare(player_of(top->source), play.player) == 0;
}

static int by_game_and_minute(const void *left, const void *right) {
    const ps_run *a = left, *b = right;
    return a->game != b->game ? PS_ORDER(a->game, b->game) : PS_ORDER(a->first, b->first);
}

/* Returns how many are left. */
static size_t unite(ps_run *runs, size_t count) {
    ps_sort(runs, count, sizeof *runs, by_game_and_minute);
    ps_run *kept = runs;
    for (size_t i = 1; i < count; i++) {
        ps_run run = runs[i];
        if (run.game == kept->game && run.first <= kept->last + 1)
            kept->last = PS_MAX(kept->last, run.last);
        else
            *++kept = run;
    }
    return (size_t)(kept - runs) + 1;
}

static void merge_batch(heap *queue, ps_plays *plays) {
    ps_runs *runs = &plays->runs;
    plays->count = runs->count = 0;
    while (queue->count > 0 && runs->count < plays->enough_runs) {
        const size_t start = runs->count;
        bool several = false;
        plays->players[plays->count] = player_of(queue->heads[0].source);
        while (take_runs(queue, runs))
            several = true;
        if (several)
            runs->count = start + unite(runs->items + start, runs->count - start);
        plays->starts[++plays->count] = runs->count;
    }
}

static void visit_union(const ps_block *blocks, size_t count, uint64_t seed, ps_plays_visitor *visit,
                        void *context) {
    reader *readers = ps_alloc(count, sizeof *readers);
    heap queue = {ps_alloc(count, sizeof *queue.heads), count, seed};
    const uint32_t partition = blocks[0].partition;
    const size_t runs_each = PS_MIN(RUNS_AHEAD / count + 1, PS_PLAY_BATCH);
    ps_plays plays = ps_plays_create(partition, PS_PLAY_BATCH);
    for (size_t i = count; i-- > 0;) {
        readers[i] = (reader){blocks[i].bytes, ps_plays_create(partition, runs_each),
                              .hashes = ps_alloc(runs_each, sizeof(uint64_t))};
        const bool has_player = refill(&readers[i], seed);
        PS_ASSERT(has_player);
        queue.heads[i] = (head){readers[i].hashes[0], &readers[i]};
        sift_down(&queue, i);
    }
    while (queue.count > 0) {
        merge_batch(&queue, &plays);
        visit(context, &plays);
    }
    for (size_t i = 0; i < count; i++) {
        ps_plays_free(&readers[i].plays);
        free(readers[i].hashes);
    }
    ps_plays_free(&plays);
    free(queue.heads);
    free(readers);
}

void ps_merge_visit_block(ps_block block, ps_plays_visitor *visit, void *context) {
    ps_plays plays = ps_plays_create(block.partition, PS_PLAY_BATCH);
    while (block.bytes.size > 0) {
        read_batch(&block.bytes, &plays);
        visit(context, &plays);
    }
    ps_plays_free(&plays);
}

void ps_merge_visit_batches(ps_blocks *blocks, uint64_t seed, ps_plays_visitor *visit, void *context) {
    size_t starts[PS_PARTITIONS + 1];
    ps_blocks_group(blocks, starts);
#pragma omp parallel for schedule(dynamic)
    for (size_t i = 0; i < PS_PARTITIONS; i++) {
        const size_t count = starts[i + 1] - starts[i];
        if (count == 1)
            ps_merge_visit_block(blocks->items[starts[i]], visit, context);
        else if (count > 1)
            visit_union(blocks->items + starts[i], count, seed, visit, context);
    }
}

typedef struct {
    ps_play_visitor *visit;
    void *context;
} play_visit;

static void visit_each(void *context, const ps_plays *plays) {
    const play_visit *each = context;
    for (size_t i = 0; i < plays->count; i++) {
        const ps_play play = ps_play_at(plays, i);
        each->visit(each->context, &play);
    }
}

void ps_merge_visit(ps_blocks *blocks, uint64_t seed, ps_play_visitor *visit, void *context) {
    ps_merge_visit_batches(blocks, seed, visit_each, &(play_visit){visit, context});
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
