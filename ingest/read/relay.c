#include "ingest/read/relay.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

void ps_relay_init(ps_relay *relay, size_t chunk_bytes) {
    *relay = (ps_relay){.chunk_bytes = chunk_bytes};
    pthread_mutex_init(&relay->lock, NULL);
    pthread_cond_init(&relay->changed, NULL);
}

void ps_relay_free(ps_relay *relay) {
    free(relay->bytes);
    pthread_mutex_destroy(&relay->lock);
    pthread_cond_destroy(&relay->changed);
}

static bool is_half_full(const ps_relay *relay) {
    return relay->filled - relay->taken >= PS_RELAY_SLOTS / 2;
}

static bool can_fill(const ps_relay *relay) {
    return !relay->filling && !relay->ended && !relay->in_use[relay->filled % PS_RELAY_SLOTS];
}

/* This and the next two need the lock, and let go of it while they move bytes. */
static bool read_chunk(ps_relay *relay, ps_chunk_source *source, void *context, char *bytes,
                       ps_fetched *fetched) {
    relay->filling = true;
    pthread_mutex_unlock(&relay->lock);
    const bool any = source(context, bytes, fetched);
    pthread_mutex_lock(&relay->lock);
    relay->filling = false;
    relay->ended = !any;
    return any;
}

static void fill(ps_relay *relay, ps_chunk_source *source, void *context) {
    while (can_fill(relay)) {
        const size_t slot = relay->filled % PS_RELAY_SLOTS;
        relay->in_use[slot] =
            read_chunk(relay, source, context, relay->bytes + slot * relay->chunk_bytes, &relay->slots[slot]);
        relay->filled += relay->in_use[slot];
        if (is_half_full(relay))
            pthread_cond_broadcast(&relay->changed);
    }
}

static void take_oldest(ps_relay *relay, char *bytes, ps_fetched *fetched) {
    const size_t slot = relay->taken++ % PS_RELAY_SLOTS;
    pthread_mutex_unlock(&relay->lock);
    *fetched = relay->slots[slot];
    memcpy(bytes, relay->bytes + slot * relay->chunk_bytes, fetched->size);
    pthread_mutex_lock(&relay->lock);
    relay->in_use[slot] = false;
}

static bool take_shared(ps_relay *relay, ps_chunk_source *source, void *context, char *bytes,
                        ps_fetched *fetched) {
    if (!relay->bytes)
        relay->bytes = ps_resize(NULL, PS_RELAY_SLOTS, relay->chunk_bytes);
    for (;; pthread_cond_wait(&relay->changed, &relay->lock)) {
        if (!is_half_full(relay))
            fill(relay, source, context);
        if (relay->taken < relay->filled) {
            take_oldest(relay, bytes, fetched);
            return true;
        }
        if (relay->ended)
            return false;
    }
}

bool ps_relay_take(ps_relay *relay, ps_chunk_source *source, void *context, char *bytes,
                   ps_fetched *fetched) {
    pthread_mutex_lock(&relay->lock);
    const bool alone = !relay->bytes && can_fill(relay);
    const bool any = (alone ? read_chunk : take_shared)(relay, source, context, bytes, fetched);
    pthread_cond_broadcast(&relay->changed);
    pthread_mutex_unlock(&relay->lock);
    return any;
}
