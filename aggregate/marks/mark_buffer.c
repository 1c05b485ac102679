#include "aggregate/marks/mark_buffer.h"

#include <stdlib.h>

#include "aggregate/marks/width_class.h"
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

PS_HOT void open_group(group *own, const ps_mark_buffer *buffer, size_t first, size_t end, record_index index,
                       uint64_t seed, size_t width) {
    const size_t next = (first | (GROUP_BYTES / width - 1)) + 1;
    const char *records = (const char *)ps_mark_buffer_at(buffer, first, width),
               *later = (const char *)ps_mark_buffer_at(buffer, next < buffer->count ? next : 0, width);
    const size_t count = PS_MIN(next, end) - first;
    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch(later + i * width);
        own->hashes[i] = ps_identity_hash(records + i * width, width, seed);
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
PS_HOT size_t merge_at_first_try(group *own, const ps_mark_buffer *buffer, record_index index, size_t width) {
    ps_mark *likely[GROUP_MOST];
    uint32_t minutes[GROUP_MOST];
    const char *records = own->records;
    const size_t count = own->count;
    for (size_t i = 0; i < count; i++) {
        const uint32_t number = number_in(index, *entry_at(index, own->hashes[i], 0), own->hashes[i]);
        /* The buffer's first record is always kept, so it may stand in. */
        likely[i] = ps_mark_buffer_at(buffer, number & -(uint32_t)(number < index.mask), width);
        __builtin_prefetch(likely[i], 1);
    }
    size_t unsettled = 0;
    for (size_t i = 0; i < count; i++) {
        const ps_mark *record = (const void *)(records + i * width);
        const bool same = ps_same_identity(likely[i], record, width);
        minutes[i] = record->minutes & -(uint32_t)same;
        own->unsettled[unsettled] = (uint8_t)i;
        unsettled += !same;
    }
    for (size_t i = 0; i < count; i++)
        likely[i]->minutes |= minutes[i];
    return unsettled;
}

/* Merges the record, or moves it behind those that are kept. Returns their new count. */
PS_HOT uint32_t merge_or_keep(const ps_mark_buffer *buffer, record_index index, const ps_mark *record,
                              uint64_t hash, uint32_t kept, size_t width) {
    uint32_t *entry;
    for (uint32_t step = 0; *(entry = entry_at(index, hash, step)); step++) {
        const uint32_t number = number_in(index, *entry, hash);
        if (number < index.mask &&
            ps_same_identity(ps_mark_buffer_at(buffer, number, width), record, width)) {
            ps_mark_buffer_at(buffer, number, width)->minutes |= record->minutes;
            return kept;
        }
    }
    memmove(ps_mark_buffer_at(buffer, kept, width), record, width);
    *entry = entry_for(index, kept, hash);
    return kept + 1;
}

/* Moves the distinct records to the front, and returns their count. */
PS_HOT size_t merge_records(const ps_mark_buffer buffer, record_index index, uint64_t seed, size_t width) {
    group own;
    const uint32_t distinct = (uint32_t)PS_MAX(buffer.merged_count, 1);
    for (size_t first = 0; first < distinct; first += own.count) {
        open_group(&own, &buffer, first, distinct, index, seed, width);
        index_distinct(&own, index, (uint32_t)first);
    }
    uint32_t kept = distinct;
    for (size_t first = distinct; first < buffer.count; first += own.count) {
        open_group(&own, &buffer, first, buffer.count, index, seed, width);
        const size_t unsettled = merge_at_first_try(&own, &buffer, index, width);
        for (const uint8_t *i = own.unsettled; i < own.unsettled + unsettled; i++)
            kept = merge_or_keep(&buffer, index, (const void *)(own.records + *i * width), own.hashes[*i],
                                 kept, width);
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
    size_t size = (size_t)4 << (63 - __builtin_clzll(buffer->count + buffer->count / 2));
    record_index index = {ps_alloc(size, sizeof *index.entries), (uint32_t)(size - 1)};
    const size_t new_count = buffer->count - buffer->merged_count;
    if (width == ps_class_bytes(0))
        buffer->count = merge_records(*buffer, index, seed, ps_class_bytes(0));
    else if (width == ps_class_bytes(1))
        buffer->count = merge_records(*buffer, index, seed, ps_class_bytes(1));
    else
        buffer->count = merge_records(*buffer, index, seed, width);
    free(index.entries);
    buffer->repeats = 4 * (buffer->count - buffer->merged_count) <= 3 * new_count;
    buffer->merged_count = buffer->count;
    shrink(buffer, pool, buffer->count * width);
}

void ps_mark_buffer_add(ps_mark_buffer *buffer, ps_pool *pool, uint64_t seed, const char *records,
                        size_t count, size_t width) {
    while (count > 0) {
        if (buffer->count * width == buffer->page_count * PS_PAGE_BYTES)
            *PS_APPEND(buffer->pages, buffer->page_count) = ps_pool_take(pool);
        size_t taken = PS_MIN(count, buffer->page_count * PS_PAGE_BYTES / width - buffer->count);
        memcpy(ps_mark_buffer_at(buffer, buffer->count, width), records, taken * width);
        buffer->count += taken;
        records += taken * width;
        count -= taken;
    }
    const size_t merged_bytes = buffer->merged_count * width;
    const size_t growth_bytes = (merged_bytes + LEAST_GROWTH_BYTES) * (buffer->repeats ? 1 : 2);
    if (buffer->count * width >= (merged_bytes ? merged_bytes + growth_bytes : FIRST_MERGE_BYTES))
        ps_mark_buffer_merge(buffer, pool, seed, width);
}

void ps_mark_buffer_free(ps_mark_buffer *buffer, ps_pool *pool) {
    shrink(buffer, pool, 0);
    free(buffer->pages);
    *buffer = (ps_mark_buffer){0};
}
