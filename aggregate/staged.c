#include "aggregate/staged.h"

#include <omp.h>
#include <sys/mman.h>

#include "aggregate/collector.h"
#include "aggregate/merge.h"
#include "base/memory.h"

void ps_staged_reseed(ps_staged *staged, uint64_t seed, size_t budget_bytes) {
    if (staged->seed != seed && staged->blocks.count > 0) {
        ps_blocks fresh = {0};
        ps_blocks_reseed(&staged->blocks, seed, budget_bytes, &fresh);
        ps_blocks_free(&staged->blocks);
        staged->blocks = fresh;
    }
    staged->seed = seed;
}

/* For a run's first team. OpenMP spins until its new threads run, and so can keep one of them from its
 * processor for milliseconds. It sleeps instead when they outnumber the processors. */
static int threads_to_start(void) {
    const int threads = omp_get_max_threads();
    return threads + (threads > 1 && threads == omp_get_num_procs());
}

bool ps_staged_is_sound(const ps_staged *staged) {
    bool sound = true;
#pragma omp parallel for schedule(dynamic, 4) reduction(&& : sound) num_threads(threads_to_start())
    for (size_t i = 0; i < staged->blocks.count; i++) {
        ps_block block = staged->blocks.items[i];
        /* A source starts with its epoch. */
        sound = sound && ps_block_valid(block, staged->seed) &&
                ps_search(&block.epoch, staged->sources.items, staged->sources.count, sizeof(ps_source),
                          ps_compare_u32);
    }
    return sound;
}

void ps_staged_compact(ps_staged *staged) {
    /* Each spill of a partition adds a block, and may repeat what the others hold. */
    enum { MOST_SPILLS = 4 };
    const ps_block *items = staged->blocks.items;
    bool fragmented = false;
    for (size_t i = MOST_SPILLS; i < staged->blocks.count; i++)
        fragmented |= items[i].epoch == items[i - MOST_SPILLS].epoch &&
                      items[i].partition == items[i - MOST_SPILLS].partition;
    if (!fragmented)
        return;
    ps_blocks compact = {0};
    for (size_t i = 0; i < staged->blocks.count;) {
        ps_blocks own = {0};
        ps_blocks_add_epoch(&own, &staged->blocks, items[i].epoch);
        ps_merge_blocks(&own, staged->seed, &compact);
        i += own.count;
        ps_blocks_free(&own);
    }
    ps_blocks_sort(&compact);
    ps_blocks_free(&staged->blocks);
    staged->blocks = compact;
}

void ps_staged_absorb(ps_staged *staged, const ps_staged *more, size_t budget_bytes) {
    ps_blocks_reseed(&more->blocks, staged->seed, budget_bytes, &staged->blocks);
    for (size_t i = 0; i < more->sources.count; i++)
        ps_sources_add(&staged->sources, &more->sources.items[i]);
    ps_sources_sort(&staged->sources);
}

void ps_staged_free(ps_staged *staged) {
    ps_blocks_free(&staged->blocks);
    ps_blocks_free(&staged->merged);
    ps_sources_free(&staged->sources);
    if (staged->mapping)
        munmap(staged->mapping, staged->mapping_bytes);
    *staged = (ps_staged){0};
}
