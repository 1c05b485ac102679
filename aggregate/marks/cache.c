#include "aggregate/marks/cache.h"

#include "aggregate/marks/width_class.h"
#include "base/memory.h"
#include "base/pages.h"

ps_cache ps_cache_create(size_t bytes, size_t width, uint64_t seed) {
    char *slots = ps_pages_alloc(bytes);
    for (size_t at = 0; at < bytes; at += PS_HUGE_PAGE_BYTES)
        ps_pages_try_huge(slots + at);
    /* Reading first would map the shared zero page, and fault twice. */
    ps_pages_populate(slots, bytes);
    return (ps_cache){slots, bytes, width, seed * 0x9E3779B97F4A7C15U | 1, 0, 0};
}

void ps_cache_free(ps_cache *cache) {
    ps_pages_free(cache->slots, cache->bytes);
}

PS_HOT uint64_t record_hash(const char *record, size_t width, uint64_t factor) {
    return ps_quick_hash(record, width, 0, factor) >> 32;
}

PS_HOT uint64_t records_differ(const char *slot, const char *record, size_t width) {
    return (uint64_t)ps_same_identity(slot, record, width) - 1;
}

#include "aggregate/marks/absorb.inc"

size_t ps_cache_absorb(ps_cache *cache, const char *records, size_t count, char *evicted,
                       ps_lookahead *ahead) {
    return absorb_records(cache, records, count, evicted, ahead);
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
        return PS_CACHE_UNJUDGED;
    size_t missed_eighths = 8 * cache->trial_misses / cache->trial_marks;
    cache->trial_marks = cache->trial_misses = 0;
    if (missed_eighths >= 3 && may_grow && are_close_in_time(records, count, cache->width))
        return PS_CACHE_IS_SMALL;
    return missed_eighths >= 6 ? PS_CACHE_IS_USELESS : PS_CACHE_HELPS;
}
