/* The distinct marks of one partition and lane: open addressing over pool pages. */
#ifndef PS_ENGINE_MINUTES_TABLE_H
#define PS_ENGINE_MINUTES_TABLE_H

#include "engine/minutes/mark.h"
#include "engine/minutes/pool.h"

enum { PS_TABLE_BATCH = 128 };

/* Starts zeroed. An empty slot has no minutes. */
typedef struct {
    char **pages;
    size_t page_count; /* A power of two, or 0. */
    size_t count;
} ps_table;

bool ps_table_must_grow(const ps_table *table, size_t more, size_t width);
/* Merges in up to PS_TABLE_BATCH records of `width` bytes. */
void ps_table_add(ps_table *table, ps_pool *pool, uint64_t seed, const char *records, size_t count,
                  size_t width);
/* Writes the address of each record to `records`, which has room for one more than the table's count. */
void ps_table_list(const ps_table *table, size_t width, const ps_mark **records);
void ps_table_free(ps_table *table, ps_pool *pool);

#endif
