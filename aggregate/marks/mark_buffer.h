/* The marks of one partition and width class. New ones are only appended, and equal ones are merged now and
 * then, inside the cache: one hash table over all marks would wait for main memory at each. */
#ifndef PS_AGGREGATE_MARKS_MARK_BUFFER_H
#define PS_AGGREGATE_MARKS_MARK_BUFFER_H

#include "aggregate/marks/pool.h"
#include "engine/minutes/mark.h"

/* Starts zeroed. Its records have one width, which each function is given. */
typedef struct {
    char **pages;
    size_t page_count;
    size_t count;
    size_t merged_count; /* The first so many records have been merged with each other. */
    bool repeats;        /* The last merge found a quarter of the new records to be repeats. */
} ps_mark_buffer;

static inline ps_mark *ps_mark_buffer_at(const ps_mark_buffer *buffer, size_t number, size_t width) {
    return (ps_mark *)(void *)(buffer->pages[number * width / PS_PAGE_BYTES] +
                               number * width % PS_PAGE_BYTES);
}

/* Takes a page of the pool that starts with `count` records, and gives a free one for it. Merges whenever the
 * buffer has doubled, or tripled while it has few repeats, so that memory follows the distinct marks. */
char *ps_mark_buffer_add(ps_mark_buffer *buffer, ps_pool *pool, uint64_t seed, char *page, size_t count,
                         size_t width);
void ps_mark_buffer_merge(ps_mark_buffer *buffer, ps_pool *pool, uint64_t seed, size_t width);
void ps_mark_buffer_free(ps_mark_buffer *buffer, ps_pool *pool);

#endif
