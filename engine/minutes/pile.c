#include "engine/minutes/pile.h"

#include <stdlib.h>

#include "engine/base/memory.h"
#include "engine/minutes/lane.h"

enum { FIRST_MERGE_BYTES = 32 << 10, LEAST_GROWTH_BYTES = 128 << 10, PREFETCH_BYTES = 2048 };

/* Open addressing. An entry is a record's number plus one, under bits of its hash that spare most
 * comparisons. */
typedef struct {
    uint32_t *entries;
    uint32_t mask;
} record_index;

/* Returns the entry of the record's equal, or else the empty one that is to hold it. */
PS_HOT uint32_t *find_entry(const ps_pile *pile, record_index index, const ps_mark *record, uint64_t hash,
                            size_t width) {
    for (uint32_t at = (uint32_t)(hash >> 32);; at++) {
        uint32_t *entry = &index.entries[at & index.mask], number = *entry ^ ((uint32_t)hash & ~index.mask);
        if (!*entry ||
            (number <= index.mask && ps_lane_same(ps_pile_at(pile, number - 1, width), record, width)))
            return entry;
    }
}

/* Moves the distinct records to the front, and returns their count. */
PS_HOT size_t merge_records(const ps_pile pile, record_index index, uint64_t seed, size_t width) {
    uint32_t kept = 0;
    for (size_t number = 0; number < pile.count; number++) {
        __builtin_prefetch(ps_pile_at(&pile, PS_MIN(number + PREFETCH_BYTES / width, pile.count - 1), width));
        const ps_mark *record = ps_pile_at(&pile, number, width);
        uint64_t hash = ps_lane_hash(record, width, seed);
        uint32_t *entry = find_entry(&pile, index, record, hash, width);
        if (*entry) {
            ps_pile_at(&pile, (*entry & index.mask) - 1, width)->minutes |= record->minutes;
            continue;
        }
        if (kept != number)
            memcpy(ps_pile_at(&pile, kept, width), record, width);
        *entry = ((uint32_t)hash & ~index.mask) | ++kept;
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
