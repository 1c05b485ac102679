#include "aggregate/marks/pile.h"

#include <stdlib.h>

#include "aggregate/marks/lane.h"
#include "base/memory.h"

enum { FIRST_MERGE_BYTES = 32 << 10, LEAST_GROWTH_BYTES = 128 << 10 };
/* Records go through each step of a merge in groups, so that their waits for memory overlap. */
enum { GROUP_BYTES = 4096, GROUP_MOST = GROUP_BYTES / PS_NARROW_BYTES };

/* Open addressing. An entry is a record's number plus one, under bits of its hash that spare most
 * comparisons. */
typedef struct {
    uint32_t *entries;
    uint32_t mask;
} record_index;

typedef struct {
    const char *records;
    size_t count;
    uint64_t hashes[GROUP_MOST];
    uint8_t unsettled[GROUP_MOST];
} group;

PS_HOT uint32_t *entry_at(record_index index, uint64_t hash, uint32_t step) {
    return &index.entries[((uint32_t)(hash >> 32) + step) & index.mask];
}

/* The mask or more if the entry is empty, or is for another hash. */
PS_HOT uint32_t number_in(record_index index, uint32_t entry, uint64_t hash) {
    return (entry ^ ((uint32_t)hash & ~index.mask)) - 1;
}

PS_HOT uint32_t entry_for(record_index index, uint32_t number, uint64_t hash) {
    return ((uint32_t)hash & ~index.mask) | (number + 1);
}

PS_HOT void open_group(group *own, const ps_pile *pile, size_t first, size_t end, record_index index,
                       uint64_t seed, size_t width) {
    const size_t next = (first | (GROUP_BYTES / width - 1)) + 1;
    const char *records = (const char *)ps_pile_at(pile, first, width),
               *later = (const char *)ps_pile_at(pile, next < pile->count ? next : 0, width);
    const size_t count = PS_MIN(next, end) - first;
    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch(later + i * width);
        own->hashes[i] = ps_lane_hash(records + i * width, width, seed);
        __builtin_prefetch(entry_at(index, own->hashes[i], 0));
    }
    own->records = records;
    own->count = count;
}

PS_HOT void index_distinct(const group *own, record_index index, uint32_t first) {
    for (uint32_t i = 0; i < own->count; i++) {
        uint32_t step = 0;
        while (*entry_at(index, own->hashes[i], step))
            step++;
        *entry_at(index, own->hashes[i], step) = entry_for(index, first + i, own->hashes[i]);
    }
}

/* Merges, without a branch, each record whose equal is at its first entry. Lists the others, and returns
 * their count. */
PS_HOT size_t merge_at_first_try(group *own, const ps_pile *pile, record_index index, size_t width) {
    ps_mark *likely[GROUP_MOST];
    uint32_t minutes[GROUP_MOST];
    const char *records = own->records;
    const size_t count = own->count;
    for (size_t i = 0; i < count; i++) {
        const uint32_t number = number_in(index, *entry_at(index, own->hashes[i], 0), own->hashes[i]);
        /* The pile's first record is always kept, so it may stand in. */
        likely[i] = ps_pile_at(pile, number & -(uint32_t)(number < index.mask), width);
        __builtin_prefetch(likely[i], 1);
    }
    size_t unsettled = 0;
    for (size_t i = 0; i < count; i++) {
        const ps_mark *record = (const void *)(records + i * width);
        const bool same = ps_lane_same(likely[i], record, width);
        minutes[i] = record->minutes & -(uint32_t)same;
        own->unsettled[unsettled] = (uint8_t)i;
        unsettled += !same;
    }
    for (size_t i = 0; i < count; i++)
        likely[i]->minutes |= minutes[i];
    return unsettled;
}

/* Merges the record, or moves it behind those that are kept. Returns their new count. */
PS_HOT uint32_t merge_or_keep(const ps_pile *pile, record_index index, const ps_mark *record, uint64_t hash,
                              uint32_t kept, size_t width) {
    uint32_t *entry;
    for (uint32_t step = 0; *(entry = entry_at(index, hash, step)); step++) {
        const uint32_t number = number_in(index, *entry, hash);
        if (number < index.mask && ps_lane_same(ps_pile_at(pile, number, width), record, width)) {
            ps_pile_at(pile, number, width)->minutes |= record->minutes;
            return kept;
        }
    }
    memmove(ps_pile_at(pile, kept, width), record, width);
    *entry = entry_for(index, kept, hash);
    return kept + 1;
}

/* Moves the distinct records to the front, and returns their count. */
PS_HOT size_t merge_records(const ps_pile pile, record_index index, uint64_t seed, size_t width) {
    group own;
    const uint32_t distinct = (uint32_t)PS_MAX(pile.merged_count, 1);
    for (size_t first = 0; first < distinct; first += own.count) {
        open_group(&own, &pile, first, distinct, index, seed, width);
        index_distinct(&own, index, (uint32_t)first);
    }
    uint32_t kept = distinct;
    for (size_t first = distinct; first < pile.count; first += own.count) {
        open_group(&own, &pile, first, pile.count, index, seed, width);
        const size_t unsettled = merge_at_first_try(&own, &pile, index, width);
        for (const uint8_t *i = own.unsettled; i < own.unsettled + unsettled; i++)
            kept = merge_or_keep(&pile, index, (const void *)(own.records + *i * width), own.hashes[*i], kept,
                                 width);
    }
    return kept;
}

static void shrink(ps_pile *pile, ps_pool *pool, size_t bytes) {
    while (pile->page_count * PS_PAGE_BYTES >= bytes + PS_PAGE_BYTES)
        ps_pool_return(pool, pile->pages[--pile->page_count]);
}

PS_CLONED void ps_pile_merge(ps_pile *pile, ps_pool *pool, uint64_t seed, size_t width) {
    if (pile->merged_count == pile->count)
        return;
    PS_ASSERT(pile->count < 1U << 30);
    size_t size = (size_t)4 << (63 - __builtin_clzll(pile->count + pile->count / 2));
    record_index index = {ps_alloc(size, sizeof *index.entries), (uint32_t)(size - 1)};
    const size_t new_count = pile->count - pile->merged_count;
    if (width == ps_lane_bytes(0))
        pile->count = merge_records(*pile, index, seed, ps_lane_bytes(0));
    else if (width == ps_lane_bytes(1))
        pile->count = merge_records(*pile, index, seed, ps_lane_bytes(1));
    else
        pile->count = merge_records(*pile, index, seed, width);
    free(index.entries);
    pile->repeats = 4 * (pile->count - pile->merged_count) <= 3 * new_count;
    pile->merged_count = pile->count;
    shrink(pile, pool, pile->count * width);
}

void ps_pile_add(ps_pile *pile, ps_pool *pool, uint64_t seed, const char *records, size_t count,
                 size_t width) {
    while (count > 0) {
        if (pile->count * width == pile->page_count * PS_PAGE_BYTES)
            *PS_APPEND(pile->pages, pile->page_count) = ps_pool_take(pool);
        size_t taken = PS_MIN(count, pile->page_count * PS_PAGE_BYTES / width - pile->count);
        memcpy(ps_pile_at(pile, pile->count, width), records, taken * width);
        pile->count += taken;
        records += taken * width;
        count -= taken;
    }
    const size_t merged_bytes = pile->merged_count * width;
    const size_t growth_bytes = (merged_bytes + LEAST_GROWTH_BYTES) * (pile->repeats ? 1 : 2);
    if (pile->count * width >= (merged_bytes ? merged_bytes + growth_bytes : FIRST_MERGE_BYTES))
        ps_pile_merge(pile, pool, seed, width);
}

void ps_pile_free(ps_pile *pile, ps_pool *pool) {
    shrink(pile, pool, 0);
    free(pile->pages);
    *pile = (ps_pile){0};
}
