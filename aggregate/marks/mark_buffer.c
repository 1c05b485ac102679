#include "aggregate/marks/mark_buffer.h"

#include <stdlib.h>

#include "aggregate/marks/width_class.h"
#include "base/branches.h"
#include "base/memory.h"

enum { FIRST_MERGE_BYTES = 32 << 10, LEAST_GROWTH_BYTES = 128 << 10 };
/* Records go through each step of a merge in groups, so that their waits for memory overlap. */
enum { GROUP_BYTES = 2048, GROUP_MOST = GROUP_BYTES / PS_NARROW_BYTES };
/* A record that finds no entry in so many steps stays unmerged. That costs only memory, so the hash may be
 * weak, and no choice of ids makes a merge quadratic. */
enum { MOST_STEPS = 16 };

/* Open addressing. An entry is a record's number, and an empty one stands for the first record, which is
 * always kept. */
typedef struct {
    uint32_t *entries;
    unsigned shift;
    uint64_t factor;
} record_index;

static record_index create_index(size_t count, uint64_t seed) {
    const unsigned bits = 66U - (unsigned)__builtin_clzll(count);
    return (record_index){ps_alloc(((size_t)1 << bits) + MOST_STEPS + 1, sizeof(uint32_t)), 64 - bits,
                          XXH3_64bits_withSeed("", 0, seed) | 1};
}

PS_HOT uint32_t *first_entry(const record_index *index, const char *record, size_t width) {
    const uint32_t place = ((const ps_mark *)(const void *)record)->place;
    return &index->entries[ps_quick_hash(record, width, place, index->factor) >> index->shift];
}

typedef struct {
    const char *records;
    const char *later; /* To be fetched during the slowest step. */
    size_t count;
} group;

PS_HOT group group_at(const ps_mark_buffer *buffer, size_t first, size_t end, size_t width) {
    const size_t next = (first | (GROUP_BYTES / width - 1)) + 1, later = next + 3 * (GROUP_BYTES / width);
    return (group){(const char *)ps_mark_buffer_at(buffer, first, width),
                   (const char *)ps_mark_buffer_at(buffer, later < buffer->count ? later : 0, width),
                   PS_MIN(next, end) - first};
}

/* Into the second-level cache only, which on some processors makes a merge a tenth quicker. */
PS_HOT void fetch_later(group own, size_t i, size_t width) {
    __builtin_prefetch(own.later + i * width, 0, 2);
}

PS_HOT void index_merged(group own, const record_index *index, uint32_t first, size_t width) {
    uint32_t *entries[GROUP_MOST];
#pragma GCC unroll 4
    for (size_t i = 0; i < own.count; i++) {
        entries[i] = first_entry(index, own.records + i * width, width);
        __builtin_prefetch(entries[i], 1);
    }
    for (uint32_t i = 0; i < own.count; i++) {
        fetch_later(own, i, width);
        uint32_t *entry = entries[i];
        while (*entry && entry < entries[i] + MOST_STEPS)
            entry++;
        *entry = first + i;
    }
}

/* Merges the record, or moves it behind those that are kept. Returns their new count. */
PS_HOT uint32_t merge_or_keep(const ps_mark_buffer *buffer, uint32_t *entry, const ps_mark *record,
                              uint32_t kept, size_t width) {
    for (const uint32_t *last = entry + MOST_STEPS; *entry && entry < last; entry++) {
        ps_mark *other = ps_mark_buffer_at(buffer, *entry, width);
        if (ps_same_identity(other, record, width)) {
            other->minutes |= record->minutes;
            return kept;
        }
    }
    ps_copy_record(ps_mark_buffer_at(buffer, kept, width), record, width);
    *entry = kept;
    return kept + 1;
}

PS_HOT uint32_t merge_group(group own, const ps_mark_buffer *buffer, const record_index *index, uint32_t kept,
                            size_t width) {
    uint32_t *entries[GROUP_MOST];
    ps_mark *likely[GROUP_MOST];
#pragma GCC unroll 4
    for (size_t i = 0; i < own.count; i++) {
        entries[i] = first_entry(index, own.records + i * width, width);
        __builtin_prefetch(entries[i]);
    }
#pragma GCC unroll 4
    for (size_t i = 0; i < own.count; i++) {
        likely[i] = ps_mark_buffer_at(buffer, *entries[i], width);
        __builtin_prefetch(likely[i], 1);
    }
    for (size_t i = 0; i < own.count; i++) {
        fetch_later(own, i, width);
        const ps_mark *record = (const void *)(own.records + i * width);
        if (PS_LIKELY(ps_same_identity(likely[i], record, width)))
            likely[i]->minutes |= record->minutes;
        else
            kept = merge_or_keep(buffer, entries[i], record, kept, width);
    }
    return kept;
}

/* Moves the records that are kept to the front, and returns their count. */
PS_HOT size_t merge_records(const ps_mark_buffer buffer, const record_index index, size_t width) {
    const uint32_t merged = (uint32_t)PS_MAX(buffer.merged_count, 1);
    uint32_t kept = merged;
    group own;
    for (size_t first = 0; first < merged; first += own.count) {
        own = group_at(&buffer, first, merged, width);
        index_merged(own, &index, (uint32_t)first, width);
    }
    for (size_t first = merged; first < buffer.count; first += own.count) {
        own = group_at(&buffer, first, buffer.count, width);
        kept = merge_group(own, &buffer, &index, kept, width);
    }
    return kept;
}

static void shrink(ps_mark_buffer *buffer, ps_pool *pool, size_t bytes) {
    while (buffer->page_count * PS_PAGE_BYTES >= bytes + PS_PAGE_BYTES)
        ps_pool_return(pool, buffer->pages[--buffer->page_count]);
}

PS_CLONED void ps_mark_buffer_merge(ps_mark_buffer *buffer, ps_pool *pool, uint64_t seed, size_t width) {
    if (buffer->merged_count == buffer->count)
        return;
    PS_ASSERT(buffer->count < 1U << 30);
    const record_index index = create_index(buffer->count, seed);
    const size_t new_count = buffer->count - buffer->merged_count;
    if (width == ps_class_bytes(0))
        buffer->count = merge_records(*buffer, index, ps_class_bytes(0));
    else if (width == ps_class_bytes(1))
        buffer->count = merge_records(*buffer, index, ps_class_bytes(1));
    else
        buffer->count = merge_records(*buffer, index, width);
    free(index.entries);
    buffer->repeats = 4 * (buffer->count - buffer->merged_count) <= 3 * new_count;
    buffer->merged_count = buffer->count;
    shrink(buffer, pool, buffer->count * width);
}

/* A full page joins as it is, before the one that is partly filled. */
static void link_page(ps_mark_buffer *buffer, char *page, size_t width) {
    const size_t full = buffer->count * width / PS_PAGE_BYTES;
    *PS_APPEND(buffer->pages, buffer->page_count) = page;
    buffer->pages[buffer->page_count - 1] = buffer->pages[full];
    buffer->pages[full] = page;
    buffer->count += PS_PAGE_BYTES / width;
    buffer->merged_count = PS_MIN(buffer->merged_count, full * PS_PAGE_BYTES / width);
}

static void copy_records(ps_mark_buffer *buffer, ps_pool *pool, const char *records, size_t count,
                         size_t width) {
    while (count > 0) {
        if (buffer->count * width == buffer->page_count * PS_PAGE_BYTES)
            *PS_APPEND(buffer->pages, buffer->page_count) = ps_pool_take(pool);
        const size_t taken = PS_MIN(count, (PS_PAGE_BYTES - buffer->count * width % PS_PAGE_BYTES) / width);
        memcpy(ps_mark_buffer_at(buffer, buffer->count, width), records, taken * width);
        buffer->count += taken;
        records += taken * width;
        count -= taken;
    }
}

char *ps_mark_buffer_add(ps_mark_buffer *buffer, ps_pool *pool, uint64_t seed, char *page, size_t count,
                         size_t width) {
    const bool is_full = count * width == PS_PAGE_BYTES;
    if (is_full)
        link_page(buffer, page, width);
    else
        copy_records(buffer, pool, page, count, width);
    const size_t merged_bytes = buffer->merged_count * width;
    const size_t growth_bytes = (merged_bytes + LEAST_GROWTH_BYTES) * (buffer->repeats ? 1 : 2);
    if (buffer->count * width >= (merged_bytes ? merged_bytes + growth_bytes : FIRST_MERGE_BYTES))
        ps_mark_buffer_merge(buffer, pool, seed, width);
    return is_full ? ps_pool_take(pool) : page;
}

void ps_mark_buffer_free(ps_mark_buffer *buffer, ps_pool *pool) {
    shrink(buffer, pool, 0);
    free(buffer->pages);
    *buffer = (ps_mark_buffer){0};
}
