/* Allocation that never returns NULL: running out of memory ends the process with exit 1. */
#ifndef PS_BASE_MEMORY_H
#define PS_BASE_MEMORY_H

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#define PS_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define PS_MIN(a, b) ((a) < (b) ? (a) : (b))
#define PS_MAX(a, b) ((a) > (b) ? (a) : (b))
/* -1, 0 or 1, for qsort. */
#define PS_ORDER(a, b) (((a) > (b)) - ((a) < (b)))

/* Zeroed. Release with free(). */
__attribute__((returns_nonnull)) void *ps_alloc(size_t count, size_t size);
__attribute__((returns_nonnull)) void *ps_resize(void *items, size_t count, size_t size);
__attribute__((returns_nonnull)) void *ps_duplicate(const void *items, size_t count, size_t size);
/* Zeroed, and aligned to a cache line, so that threads can each have their own. */
__attribute__((returns_nonnull)) void *ps_alloc_lines(size_t count, size_t size);
/* A NUL-terminated copy of `size` bytes. */
__attribute__((returns_nonnull)) char *ps_copy_text(const char *text, size_t size);

/* Makes room for item number `count`, and zeroes it. The array's capacity is implied by its count, so
 * it must only ever grow through this function. */
__attribute__((returns_nonnull)) void *ps_extend(void *items, size_t count, size_t size);

/* Appends a zeroed item to an array made by ps_extend, and points to it. */
#define PS_APPEND(items, count) ((items) = ps_extend((items), (count), sizeof *(items)), &(items)[(count)++])

/* qsort, which also takes an empty array that is NULL. */
void ps_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));
/* bsearch, likewise. */
void *ps_search(const void *key, const void *items, size_t count, size_t size,
                int (*compare)(const void *, const void *));
int ps_compare_u32(const void *left, const void *right);
int ps_compare_u64(const void *left, const void *right);
/* Sorts, drops repeats, and returns how many are left. */
size_t ps_sort_unique_u32(uint32_t *values, size_t count);

#endif
