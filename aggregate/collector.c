#include "aggregate/collector.h"

#include <omp.h>
#include <stdlib.h>

#include "aggregate/marks/width_class.h"
#include "aggregate/merge.h"
#include "base/calendar.h"
#include "base/memory.h"

enum {
    WAITING_BYTES = PS_MARK_BATCH * 2 * PS_NARROW_BYTES,
    /* Records that fell out go to their partitions in bursts, which find those pages' ends still cached. */
    BURST_BYTES = 64 << 10,
    /* Shuffled rows never hit the cache, so it is bypassed, for twice as long each time that it is useless.
     */
    BYPASS_MARKS = 1 << 20,
    LONG_SPAN_MINUTES = 8 * PS_WINDOW_MINUTES
};

_Static_assert(PS_MARK_BATCH <= UINT8_MAX + 1, "a byte numbers the marks of a batch");

typedef struct {
    ps_cache cache;
    char *waiting; /* Wide records, until there is a batch of them. */
    char *evicted; /* Until there is a burst of them. */
    size_t waiting_count;
    size_t evicted_count;
    size_t bypass_marks;
    size_t last_bypass_marks;
    char *ends[PS_PARTITIONS]; /* Of the records in a page for each partition. */
} class_buffers;

struct ps_collector {
    ps_aggregator *aggregator;
    ps_absorber *absorb;
    ps_lookahead lookahead;
    uint64_t seed;
    size_t spare_bytes; /* For caches to grow by. */
    ps_spans spans;
    class_buffers classes[PS_WIDTH_CLASSES];
};

static char *deliver(ps_collector *collector, size_t width_class, uint32_t number, char *end, size_t bytes) {
    return ps_aggregator_add(collector->aggregator, number, width_class, end - bytes,
                             bytes / ps_class_bytes(width_class));
}

PS_HOT void scatter(ps_collector *collector, size_t width_class, const char *records, size_t count,
                    bool look_ahead) {
    class_buffers *own = &collector->classes[width_class];
    size_t width = ps_class_bytes(width_class);
    uint64_t seed = collector->seed;
    ps_lookahead ahead = collector->lookahead;
    for (const char *record = records; count > 0; count--, record += width) {
        if (look_ahead)
            ps_look_ahead(&ahead);
        const uint32_t number = ps_partition_of(ps_buffered_player_hash(record, width, seed));
        char *end = own->ends[number];
        ps_copy_record(end, record, width);
        end += width;
        if ((uintptr_t)end % PS_PAGE_BYTES == 0)
            end = deliver(collector, width_class, number, end, PS_PAGE_BYTES);
        own->ends[number] = end;
        __builtin_prefetch(end + PS_NARROW_BYTES, 1);
    }
    collector->lookahead = ahead;
}

PS_HOT void scatter_evicted(ps_collector *collector, size_t width_class) {
    class_buffers *own = &collector->classes[width_class];
    scatter(collector, width_class, own->evicted, own->evicted_count, false);
    own->evicted_count = 0;
}

static void drain_cache(ps_collector *collector, size_t width_class) {
    ps_cache *cache = &collector->classes[width_class].cache;
    for (const char *slot = cache->slots; slot < cache->slots + cache->bytes; slot += cache->width)
        if (((const ps_mark *)(const void *)slot)->minutes)
            scatter(collector, width_class, slot, 1, false);
    ps_cache_free(cache);
}

static void review_cache(ps_collector *collector, size_t width_class, const char *records, size_t count) {
    class_buffers *own = &collector->classes[width_class];
    size_t bytes = own->cache.bytes;
    ps_cache_verdict verdict = ps_cache_judge(
        &own->cache, records, count, bytes <= collector->spare_bytes && bytes < PS_LARGEST_CACHE_BYTES);
    if (verdict == PS_CACHE_IS_USELESS)
        own->bypass_marks = own->last_bypass_marks =
            PS_MAX(BYPASS_MARKS * (bytes / PS_SMALLEST_CACHE_BYTES), 2 * own->last_bypass_marks);
    if (verdict == PS_CACHE_HELPS)
        own->last_bypass_marks = 0;
    if (verdict != PS_CACHE_IS_SMALL)
        return;
    drain_cache(collector, width_class);
    collector->spare_bytes -= bytes;
    own->cache = ps_cache_create(2 * bytes, ps_class_bytes(width_class), collector->seed);
}

PS_HOT void add_records(ps_collector *collector, size_t width_class, const char *records, size_t count) {
    class_buffers *own = &collector->classes[width_class];
    if (own->bypass_marks >= count) {
        own->bypass_marks -= count;
        scatter(collector, width_class, records, count, true);
        return;
    }
    const size_t width = ps_class_bytes(width_class);
    own->evicted_count += collector->absorb(&own->cache, records, count,
                                            own->evicted + own->evicted_count * width, &collector->lookahead);
    review_cache(collector, width_class, records, count);
    if (own->evicted_count * width >= BURST_BYTES)
        scatter_evicted(collector, width_class);
}

static inline class_buffers *open_class(ps_collector *collector, size_t width_class) {
    class_buffers *own = &collector->classes[width_class];
    if (!own->waiting) {
        /* Three sessions that share a pair of slots push each other out, so it pays to keep most pairs empty.
         */
        const size_t extra_bytes =
            collector->spare_bytes >= PS_SMALLEST_CACHE_BYTES ? PS_SMALLEST_CACHE_BYTES : 0;
        collector->spare_bytes -= extra_bytes;
        own->cache = ps_cache_create(PS_SMALLEST_CACHE_BYTES + extra_bytes, ps_class_bytes(width_class),
                                     collector->seed);
        for (size_t i = 0; i < PS_PARTITIONS; i++)
            own->ends[i] = ps_pool_take(ps_aggregator_pool(collector->aggregator));
        own->waiting = ps_alloc_lines(1, 2 * WAITING_BYTES + BURST_BYTES);
        own->evicted = own->waiting + WAITING_BYTES;
    }
    return own;
}

PS_CLONED static void add_waiting(ps_collector *collector, size_t width_class) {
    class_buffers *own = &collector->classes[width_class];
    if (width_class == 1)
        add_records(collector, 1, own->waiting, own->waiting_count);
    else
        add_records(collector, width_class, own->waiting, own->waiting_count);
    own->waiting_count = 0;
}

/* The class is the narrowest that holds the key, so only a record's second half can need zeros. */
PS_HOT void widen(char *record, const ps_mark *mark, size_t width) {
    enum { PART = 16 };
    const size_t last = ps_mark_tag(mark) - 1 - PART;
    const uint8_t *bytes = ps_mark_player(mark).bytes;
    char *key = record + offsetof(ps_mark, key);
    memcpy(record, mark, PART);
    memset(record + width / 2, 0, width / 2);
    /* Parts of one size, the last ones overlapping, cost no call and no branch. */
#pragma GCC unroll 4
    for (size_t part = 0; part < width - PART; part += PART) {
        const size_t at = PS_MIN(part, last);
        memcpy(key + at, bytes + at, PART);
    }
    memcpy(key + last, bytes + last, PART);
}

PS_HOT size_t class_of(const ps_mark *mark) {
    return ps_width_class_of(ps_mark_tag(mark) - 1);
}

/* Passes on listed marks while they are of the class, and it has room. Returns the rest of the list. */
PS_HOT ps_mark **add_wide(ps_collector *collector, ps_mark **wide, ps_mark **end, size_t width_class) {
    const size_t width = ps_class_bytes(width_class);
    class_buffers *own = open_class(collector, width_class);
    char *record = own->waiting + own->waiting_count * width, *const full = own->waiting + WAITING_BYTES;
    for (; wide < end && record < full && class_of(*wide) == width_class; record += width)
        widen(record, *wide++, width);
    own->waiting_count = (size_t)(record - own->waiting) / width;
    if (record == full)
        add_waiting(collector, width_class);
    return wide;
}

/* Passes on the wide marks, fills their places from the end, and returns the count of the others. */
PS_CLONED static size_t sort_out_wide(ps_collector *collector, ps_mark *marks, size_t count) {
    /* Which marks are wide cannot be foreseen, so they are listed first. */
    ps_mark *wide[PS_MARK_BATCH], **end = wide;
#pragma GCC unroll 8
    for (ps_mark *mark = marks; mark < marks + count; mark++) {
        *end = mark;
        end += ps_mark_is_wide(mark);
    }
    for (ps_mark **next = wide; next < end;) {
        const size_t width_class = class_of(*next);
        /* A constant lets the usual widths compile to straight code. */
        next = width_class == 1   ? add_wide(collector, next, end, 1)
               : width_class == 2 ? add_wide(collector, next, end, 2)
                                  : add_wide(collector, next, end, width_class);
    }
    while (end > wide)
        ps_copy_record(*--end, &marks[--count], sizeof *marks);
    return count;
}

ps_collector *ps_collector_create(ps_aggregator *aggregator, ps_absorber *absorb) {
    ps_collector *collector = ps_alloc(1, sizeof *collector);
    collector->aggregator = aggregator;
    collector->absorb = absorb;
    collector->lookahead = ps_no_lookahead();
    collector->seed = ps_aggregator_seed(aggregator);
    collector->spare_bytes = ps_aggregator_budget(aggregator) / 8 / (size_t)omp_get_max_threads();
    return collector;
}

ps_lookahead *ps_collector_lookahead(ps_collector *collector) {
    return &collector->lookahead;
}

PS_CLONED void ps_collector_add(ps_collector *collector, ps_mark *marks, size_t count, bool any_wide) {
    PS_ASSERT(count <= PS_MARK_BATCH);
    size_t narrow = any_wide ? sort_out_wide(collector, marks, count) : count;
    if (narrow > 0) {
        open_class(collector, 0);
        add_records(collector, 0, (char *)marks, narrow);
    }
}

void ps_collector_add_span(ps_collector *collector, const ps_mark *mark, uint32_t first, uint32_t last) {
    ps_mark marks[LONG_SPAN_MINUTES / PS_WINDOW_MINUTES + 1];
    size_t count = 0;
    PS_ASSERT(last / PS_EPOCH_MINUTES < PS_EPOCH_LIMIT);
    if (last - first >= LONG_SPAN_MINUTES) {
        if (ps_spans_add(&collector->spans, collector->seed, mark, first, last))
            ps_aggregator_add_spans(collector->aggregator, &collector->spans);
        return;
    }
    while (first <= last) {
        uint32_t end = PS_MIN(last, first | (PS_WINDOW_MINUTES - 1));
        marks[count] = *mark;
        marks[count].place = ps_mark_tag(mark) | first / PS_WINDOW_MINUTES << PS_TAG_BITS;
        marks[count++].minutes = ps_window_bits(first, end);
        first = end + 1;
    }
    ps_collector_add(collector, marks, count, ps_mark_is_wide(mark));
}

static void drain_class(ps_collector *collector, size_t width_class) {
    class_buffers *own = &collector->classes[width_class];
    if (own->waiting_count)
        add_waiting(collector, width_class);
    scatter_evicted(collector, width_class);
    drain_cache(collector, width_class);
    for (uint32_t i = 0; i < PS_PARTITIONS; i++) {
        const size_t bytes = (uintptr_t)own->ends[i] % PS_PAGE_BYTES;
        ps_pool_return(ps_aggregator_pool(collector->aggregator),
                       bytes ? deliver(collector, width_class, i, own->ends[i], bytes) : own->ends[i]);
    }
    free(own->waiting);
}

void ps_collector_finish(ps_collector *collector) {
    for (size_t i = 0; i < PS_WIDTH_CLASSES; i++)
        if (collector->classes[i].waiting)
            drain_class(collector, i);
    ps_aggregator_add_spans(collector->aggregator, &collector->spans);
    free(collector);
}

static void collect_play(ps_collector *collector, uint32_t epoch, ps_play play) {
    const uint32_t base = epoch * PS_EPOCH_MINUTES;
    ps_mark mark = {0};
    ps_mark_set_player(&mark, play.player);
    for (const ps_run *run = play.runs; run < play.runs + play.run_count; run++) {
        mark.game = run->game;
        ps_collector_add_span(collector, &mark, base + run->first, base + run->last);
    }
}

typedef struct {
    ps_collector *collector;
    uint32_t epoch;
} collecting;

static void collect_plays(void *context, const ps_plays *plays) {
    const collecting *own = context;
    for (size_t i = 0; i < plays->count; i++)
        collect_play(own->collector, own->epoch, ps_play_at(plays, i));
}

void ps_blocks_reseed(const ps_blocks *blocks, uint64_t seed, size_t budget_bytes, ps_blocks *reseeded) {
    ps_aggregator *aggregator = ps_aggregator_create(seed, budget_bytes, ps_blocks_add_copy, reseeded);
#pragma omp parallel
    {
        ps_collector *collector = ps_collector_create(aggregator, ps_cache_absorb);
#pragma omp for schedule(dynamic) nowait
        for (size_t i = 0; i < blocks->count; i++)
            ps_merge_visit_block(blocks->items[i], collect_plays,
                                 &(collecting){collector, blocks->items[i].epoch});
        ps_collector_finish(collector);
    }
    ps_aggregator_seal(aggregator);
    ps_aggregator_free(aggregator);
    ps_blocks_end_copies(reseeded);
    ps_blocks_sort(reseeded);
}
