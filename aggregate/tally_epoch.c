#include "aggregate/tally_epoch.h"

#include <omp.h>
#include <stdlib.h>

#include "aggregate/merge.h"
#include "engine/rule/counter.h"
#include "engine/rule/settings.h"
#include "engine/vault/vault.h"

typedef struct {
    ps_counter **counters; /* One for each thread. */
    const ps_pair_observer *observer;
    const ps_buffer *standings;
    struct {
        _Alignas(64) size_t count;
    } visited[PS_PARTITIONS];
} team;

static void count_plays(void *context, const ps_plays *plays) {
    team *all = context;
    const ps_buffer *known = all->standings ? &all->standings[plays->partition] : NULL;
    const size_t place = all->visited[plays->partition].count;
    all->visited[plays->partition].count += plays->count;
    PS_ASSERT(!known || place + plays->count <= known->size);
    const ps_judged *judged = ps_counter_add_plays(all->counters[omp_get_thread_num()], plays,
                                                   known ? (const uint8_t *)known->data + place : NULL);
    for (size_t i = 0; all->observer && i < plays->count; i++) {
        const ps_play play = ps_play_at(plays, i);
        all->observer->visit(all->observer->context, &play, judged->pairs + judged->starts[i],
                             judged->starts[i + 1] - judged->starts[i]);
    }
}

void ps_tally_epoch(ps_blocks *blocks, uint64_t seed, const ps_rule *rule, const ps_vault *vault,
                    const ps_standings *standings, const ps_pair_observer *observer, ps_tally *tally) {
    const size_t threads = (size_t)omp_get_max_threads();
    PS_ASSERT(threads > 0);
    team all = {ps_alloc(threads, sizeof(ps_counter *)), observer,
                .standings = standings ? standings->by_partition : NULL};
    for (size_t i = 0; i < threads; i++)
        all.counters[i] = ps_counter_create(rule, vault, PS_MOST_UNREGISTERED);
    ps_merge_visit_batches(blocks, seed, count_plays, &all);
    for (size_t i = 1; i < threads; i++)
        ps_counter_absorb(all.counters[0], all.counters[i]);
    ps_counter_finish(all.counters[0], tally);
    free(all.counters);
}

static void add_presence(void *parts, const ps_play *play) {
    ps_presence_add_play((ps_presence *)parts + omp_get_thread_num(), play);
}

void ps_find_presence(ps_blocks *blocks, uint64_t seed, ps_presence *presence) {
    const size_t threads = (size_t)omp_get_max_threads();
    ps_presence *parts = ps_alloc(threads, sizeof *parts);
    ps_merge_visit(blocks, seed, add_presence, parts);
    *presence = (ps_presence){0};
    for (size_t i = 0; i < threads; i++)
        ps_presence_add(presence, &parts[i]);
    free(parts);
}
