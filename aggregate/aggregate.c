#include "aggregate/aggregate.h"

#include <stdlib.h>

#include "aggregate/marks/seal.h"
#include "aggregate/marks/width_class.h"
#include "base/memory.h"

typedef struct {
    _Alignas(64) pthread_mutex_t lock;
    ps_mark_buffer buffers[PS_WIDTH_CLASSES];
} partition;

struct ps_aggregator {
    partition partitions[PS_PARTITIONS];
    ps_pool pool;
    uint64_t seed;
    size_t budget_bytes;
    ps_block_sink *sink;
    void *sink_context;
};

ps_aggregator *ps_aggregator_create(uint64_t seed, size_t budget_bytes, ps_block_sink *sink,
                                    void *sink_context) {
    ps_aggregator *aggregator = ps_alloc_lines(1, sizeof *aggregator);
    for (size_t i = 0; i < PS_PARTITIONS; i++)
        pthread_mutex_init(&aggregator->partitions[i].lock, NULL);
    ps_pool_init(&aggregator->pool);
    aggregator->seed = seed;
    aggregator->budget_bytes = budget_bytes;
    aggregator->sink = sink;
    aggregator->sink_context = sink_context;
    return aggregator;
}

static void empty_partition(ps_aggregator *aggregator, uint32_t number) {
    for (size_t i = 0; i < PS_WIDTH_CLASSES; i++)
        ps_mark_buffer_free(&aggregator->partitions[number].buffers[i], &aggregator->pool);
}

/* Sealing unites repeats too, so only the buffers that have many are worth a merge. */
static void merge_partition(ps_aggregator *aggregator, uint32_t number) {
    for (size_t i = 0; i < PS_WIDTH_CLASSES; i++) {
        ps_mark_buffer *buffer = &aggregator->partitions[number].buffers[i];
        if (buffer->repeats)
            ps_mark_buffer_merge(buffer, &aggregator->pool, aggregator->seed, ps_class_bytes(i));
    }
}

static size_t partition_bytes(const partition *own) {
    size_t bytes = 0;
    for (size_t i = 0; i < PS_WIDTH_CLASSES; i++)
        bytes += own->buffers[i].count * ps_class_bytes(i);
    return bytes;
}

static void seal_partition(ps_aggregator *aggregator, uint32_t number) {
    merge_partition(aggregator, number);
    ps_seal(aggregator->partitions[number].buffers, number, aggregator->seed, aggregator->sink,
            aggregator->sink_context);
    empty_partition(aggregator, number);
}

void ps_aggregator_seal(ps_aggregator *aggregator) {
#pragma omp parallel for schedule(dynamic)
    for (uint32_t i = 0; i < PS_PARTITIONS; i++)
        seal_partition(aggregator, i);
}

void ps_aggregator_free(ps_aggregator *aggregator) {
    for (uint32_t i = 0; i < PS_PARTITIONS; i++)
        empty_partition(aggregator, i);
    ps_pool_free(&aggregator->pool);
    free(aggregator);
}

char *ps_aggregator_add(ps_aggregator *aggregator, uint32_t number, size_t width_class, char *page,
                        size_t count) {
    partition *target = &aggregator->partitions[number];
    size_t share_bytes = aggregator->budget_bytes / PS_PARTITIONS;
    pthread_mutex_lock(&target->lock);
    page = ps_mark_buffer_add(&target->buffers[width_class], &aggregator->pool, aggregator->seed, page, count,
                              ps_class_bytes(width_class));
    if (partition_bytes(target) >= share_bytes) {
        merge_partition(aggregator, number);
        /* Merging again soon would cost more than spilling. */
        if (partition_bytes(target) >= share_bytes / 3 * 2)
            seal_partition(aggregator, number);
    }
    pthread_mutex_unlock(&target->lock);
    return page;
}

ps_pool *ps_aggregator_pool(ps_aggregator *aggregator) {
    return &aggregator->pool;
}

void ps_aggregator_add_spans(ps_aggregator *aggregator, ps_spans *spans) {
    ps_spans_write(spans, aggregator->sink, aggregator->sink_context);
}

uint64_t ps_aggregator_seed(const ps_aggregator *aggregator) {
    return aggregator->seed;
}

size_t ps_aggregator_budget(const ps_aggregator *aggregator) {
    return aggregator->budget_bytes;
}
