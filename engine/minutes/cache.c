#include "engine/minutes/cache.h"

#include "engine/base/memory.h"
#include "engine/minutes/lane.h"

enum { AHEAD = 32 };

ps_cache ps_cache_create(size_t bytes, size_t width, uint64_t seed) {
    ps_cache cache = {ps_huge_alloc(bytes), bytes, width, seed * 0x9E3779B97F4A7C15U | 1, 0, 0};
    /* Reading first would map the shared zero page, and fault twice. */
    for (size_t at = 0; at < bytes; at += PS_HUGE_PAGE_BYTES)
        cache.slots[at] = 0;
    return cache;
}

void ps_cache_free(ps_cache *cache) {
    ps_huge_free(cache->slots, cache->bytes);
}

/* The hash is weak, since a collision costs only a miss. It leaves out the window, so that a long session
 * keeps to one cache line. */
PS_HOT uint64_t hash_of(const char *record, size_t width, uint64_t factor) {
    uint64_t hash = 0;
#pragma GCC unroll 7
    for (size_t i = 1; i < width / 8; i++)
        hash = (hash + ps_lane_word(record, i)) * factor;
    return hash;
}

PS_HOT size_t absorb(ps_cache *cache, const char *records, size_t count, char *evicted, size_t width) {
    const ps_cache own = *cache;
    const int shift = __builtin_clzll(own.bytes - 1);
    char *pairs[PS_MARK_BATCH + AHEAD];
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        pairs[i] = own.slots + (hash_of(records + i * width, width, own.factor) >> shift & -(2 * width));
    for (size_t i = 0; i < AHEAD; i++) {
        pairs[count + i] = own.slots;
        __builtin_prefetch(pairs[i], 1);
    }
    size_t misses = 0, fallen = 0;
#pragma GCC unroll 2
    for (size_t i = 0; i < count; i++) {
        char *newer = pairs[i], *older = newer + width;
        for (size_t line = 0; line < 2 * width; line += 64)
            __builtin_prefetch(pairs[i + AHEAD] + line, 1);
        if (__builtin_expect(ps_lane_join(newer, records + i * width, width), 1))
            continue;
        memcpy(evicted + fallen * width, older, width);
        fallen += ((const ps_mark *)(const void *)older)->minutes != 0;
        memcpy(older, newer, width);
        memcpy(newer, records + i * width, width);
        misses++;
    }
    cache->trial_marks += count;
    cache->trial_misses += misses;
    return fallen;
}

PS_CLONED size_t ps_cache_absorb(ps_cache *cache, const char *records, size_t count, char *evicted) {
    if (cache->width == ps_lane_bytes(0))
        return absorb(cache, records, count, evicted, ps_lane_bytes(0));
    if (cache->width == ps_lane_bytes(1))
        return absorb(cache, records, count, evicted, ps_lane_bytes(1));
    return absorb(cache, records, count, evicted, cache->width);
}

static bool are_close_in_time(const char *records, size_t count, size_t width) {
    uint32_t earliest = UINT32_MAX, latest = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t window = ps_mark_window((const void *)(records + i * width));
        earliest = PS_MIN(earliest, window);
        latest = PS_MAX(latest, window);
    }
    return latest - earliest <= 2;
}

ps_cache_verdict ps_cache_judge(ps_cache *cache, const char *records, size_t count, bool may_grow) {
    /* A few records say nothing of the order. */
    if (cache->trial_marks * cache->width < cache->bytes || count * cache->width < 16 * PS_NARROW_BYTES)
        return PS_CACHE_HELPS;
    size_t missed_eighths = 8 * cache->trial_misses / cache->trial_marks;
    cache->trial_marks = cache->trial_misses = 0;
    if (missed_eighths >= 3 && may_grow && are_close_in_time(records, count, cache->width))
        return PS_CACHE_IS_SMALL;
    return missed_eighths >= 6 ? PS_CACHE_IS_USELESS : PS_CACHE_HELPS;
}
