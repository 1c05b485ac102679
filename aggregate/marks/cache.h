/* One thread's recent marks of one width class. The heartbeats of a session meet here, and go on as one mark.
 */
#ifndef PS_AGGREGATE_MARKS_CACHE_H
#define PS_AGGREGATE_MARKS_CACHE_H

#include "base/lookahead.h"
#include "engine/minutes/mark.h"

enum { PS_SMALLEST_CACHE_BYTES = 2 << 20, PS_LARGEST_CACHE_BYTES = 64 << 20 };

typedef struct {
    char *slots; /* In pairs: a record is in its home, or next to it. An empty one has no minutes. */
    size_t bytes;
    size_t width;
    uint64_t factor;
    size_t trial_marks;
    size_t trial_misses;
} ps_cache;

typedef enum {
    PS_CACHE_UNJUDGED,
    PS_CACHE_HELPS,
    PS_CACHE_IS_SMALL, /* Rows come in time order, from more sessions at once than it holds. */
    PS_CACHE_IS_USELESS
} ps_cache_verdict;

/* `bytes` is a power of two. */
ps_cache ps_cache_create(size_t bytes, size_t width, uint64_t seed);
void ps_cache_free(ps_cache *cache);
/* Takes up to PS_MARK_BATCH records, and looks ahead once for each. Returns how many fell out, into
 * `evicted`, which has room for as many. */
typedef size_t ps_absorber(ps_cache *cache, const char *records, size_t count, char *evicted,
                           ps_lookahead *ahead);
/* The portable one. A cache must keep to one, since each has its own hash. */
ps_absorber ps_cache_absorb;
/* Judges the cache now and then, by its misses and by the records that it has just taken. */
ps_cache_verdict ps_cache_judge(ps_cache *cache, const char *records, size_t count, bool may_grow);

#endif
