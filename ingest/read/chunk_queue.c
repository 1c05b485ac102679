#include "ingest/read/chunk_queue.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

void ps_chunk_queue_init(ps_chunk_queue *queue, size_t chunk_bytes) {
    *queue = (ps_chunk_queue){.chunk_bytes = chunk_bytes};
    pthread_mutex_init(&queue->lock, NULL);
    pthread_cond_init(&queue->changed, NULL);
}

void ps_chunk_queue_free(ps_chunk_queue *queue) {
    free(queue->bytes);
    pthread_mutex_destroy(&queue->lock);
    pthread_cond_destroy(&queue->changed);
}

static bool is_half_full(const ps_chunk_queue *queue) {
    return queue->filled - queue->taken >= PS_QUEUE_SLOTS / 2;
}

static bool can_fill(const ps_chunk_queue *queue) {
    return !queue->filling && !queue->ended && !queue->in_use[queue->filled % PS_QUEUE_SLOTS];
}

/* This and the next two need the lock, and let go of it while they move bytes. */
static bool read_chunk(ps_chunk_queue *queue, ps_chunk_source *source, void *context, char *bytes,
                       ps_fetched *fetched) {
    queue->filling = true;
    pthread_mutex_unlock(&queue->lock);
    const bool any = source(context, bytes, fetched);
    pthread_mutex_lock(&queue->lock);
    queue->filling = false;
    queue->ended = !any;
    queue->is_quick = any && fetched->was_quick;
    return any;
}

static void fill(ps_chunk_queue *queue, ps_chunk_source *source, void *context) {
    while (can_fill(queue) && !queue->is_quick) {
        const size_t slot = queue->filled % PS_QUEUE_SLOTS;
        queue->in_use[slot] =
            read_chunk(queue, source, context, queue->bytes + slot * queue->chunk_bytes, &queue->slots[slot]);
        queue->filled += queue->in_use[slot];
        if (is_half_full(queue))
            pthread_cond_broadcast(&queue->changed);
    }
}

static void take_oldest(ps_chunk_queue *queue, char *bytes, ps_fetched *fetched) {
    const size_t slot = queue->taken++ % PS_QUEUE_SLOTS;
    pthread_mutex_unlock(&queue->lock);
    *fetched = queue->slots[slot];
    memcpy(bytes, queue->bytes + slot * queue->chunk_bytes, fetched->size);
    pthread_mutex_lock(&queue->lock);
    queue->in_use[slot] = false;
}

static bool take_shared(ps_chunk_queue *queue, ps_chunk_source *source, void *context, char *bytes,
                        ps_fetched *fetched) {
    if (!queue->bytes)
        queue->bytes = ps_resize(NULL, PS_QUEUE_SLOTS, queue->chunk_bytes);
    for (;; pthread_cond_wait(&queue->changed, &queue->lock)) {
        if (!is_half_full(queue))
            fill(queue, source, context);
        if (queue->taken < queue->filled) {
            take_oldest(queue, bytes, fetched);
            return true;
        }
        if (can_fill(queue))
            return read_chunk(queue, source, context, bytes, fetched);
        if (queue->ended)
            return false;
    }
}

bool ps_chunk_queue_take(ps_chunk_queue *queue, ps_chunk_source *source, void *context, char *bytes,
                         ps_fetched *fetched) {
    pthread_mutex_lock(&queue->lock);
    const bool alone = !queue->bytes && can_fill(queue);
    const bool any = (alone ? read_chunk : take_shared)(queue, source, context, bytes, fetched);
    pthread_cond_broadcast(&queue->changed);
    pthread_mutex_unlock(&queue->lock);
    return any;
}
