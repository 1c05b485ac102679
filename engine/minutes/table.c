#include "engine/minutes/table.h"

#include <stdlib.h>

#include "engine/base/memory.h"
#include "engine/minutes/lane.h"

PS_HOT ps_mark *slot_at(const ps_table *table, size_t offset) {
    return (ps_mark *)(void *)(table->pages[offset / PS_PAGE_BYTES & (table->page_count - 1)] +
                               offset % PS_PAGE_BYTES);
}

/* Probing starts at a cache line's first slot, so that most searches end within that line. */
PS_HOT size_t home_of(const void *record, size_t width, uint64_t seed) {
    return (ps_lane_hash(record, width, seed) >> 24) * PS_MAX(width, 64);
}

PS_HOT void insert(ps_table *table, const ps_mark *record, size_t offset, size_t width) {
    for (;; offset += width) {
        ps_mark *slot = slot_at(table, offset);
        if (slot->minutes == 0) {
            memcpy(slot, record, width);
            table->count++;
            return;
        }
        if (ps_lane_same(slot, record, width)) {
            slot->minutes |= record->minutes;
            return;
        }
    }
}

PS_HOT void grow(ps_table *table, ps_pool *pool, uint64_t seed, size_t width) {
    ps_table old = *table;
    const ps_mark **records = ps_resize(NULL, old.count + 1, sizeof(const ps_mark *));
    ps_table_list(&old, width, records);
    *table = (ps_table){.page_count = old.page_count ? 2 * old.page_count : 1};
    table->pages = ps_alloc(table->page_count, sizeof *table->pages);
    for (size_t i = 0; i < table->page_count; i++)
        table->pages[i] = ps_pool_take(pool);
    for (size_t i = 0; i < old.count; i++)
        insert(table, records[i], home_of(records[i], width, seed), width);
    free(records);
    ps_table_free(&old, pool);
}

bool ps_table_must_grow(const ps_table *table, size_t more, size_t width) {
    return (table->count + more) * width * 4 > table->page_count * PS_PAGE_BYTES * 3;
}

PS_HOT void add(ps_table *table, ps_pool *pool, uint64_t seed, const char *records, size_t count,
                size_t width) {
    while (ps_table_must_grow(table, count, width))
        grow(table, pool, seed, width);
    /* Tables are far larger than the cache, so slots are asked for some records ahead of their use. */
    enum { AHEAD = 24 };
    ps_table own = *table;
    size_t offsets[PS_TABLE_BATCH];
    for (size_t i = 0; i < count + AHEAD; i++) {
        if (i < count) {
            offsets[i] = home_of(records + i * width, width, seed);
            const char *line = (const char *)slot_at(&own, offsets[i]);
            __builtin_prefetch(line, 1);
            __builtin_prefetch(line + 64, 1);
        }
        if (i >= AHEAD)
            insert(&own, (const ps_mark *)(const void *)(records + (i - AHEAD) * width), offsets[i - AHEAD],
                   width);
    }
    table->count = own.count;
}

PS_CLONED void ps_table_add(ps_table *table, ps_pool *pool, uint64_t seed, const char *records, size_t count,
                            size_t width) {
    PS_ASSERT(count <= PS_TABLE_BATCH);
    if (width == ps_lane_bytes(0))
        add(table, pool, seed, records, count, ps_lane_bytes(0));
    else if (width == ps_lane_bytes(1))
        add(table, pool, seed, records, count, ps_lane_bytes(1));
    else
        add(table, pool, seed, records, count, width);
}

void ps_table_list(const ps_table *table, size_t width, const ps_mark **records) {
    for (size_t page = 0; page < table->page_count; page++) {
        for (size_t offset = 0; offset < PS_PAGE_BYTES; offset += width) {
            *records = (const ps_mark *)(const void *)(table->pages[page] + offset);
            records += (*records)->minutes != 0;
        }
    }
}

void ps_table_free(ps_table *table, ps_pool *pool) {
    for (size_t i = 0; i < table->page_count; i++)
        ps_pool_return(pool, table->pages[i]);
    free(table->pages);
    *table = (ps_table){0};
}
