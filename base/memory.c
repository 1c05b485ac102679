#include "base/memory.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"

enum { FIRST_CAPACITY = 8 };

static void *or_die(void *memory) {
    if (!memory)
        ps_die("out of memory");
    return memory;
}

void *ps_alloc(size_t count, size_t size) {
    return or_die(calloc(count ? count : 1, size));
}

void *ps_resize(void *items, size_t count, size_t size) {
    return or_die(reallocarray(items, count ? count : 1, size));
}

void *ps_duplicate(const void *items, size_t count, size_t size) {
    void *copy = ps_resize(NULL, count, size);
    if (count)
        memcpy(copy, items, count * size);
    return copy;
}

void *ps_alloc_lines(size_t count, size_t size) {
    return memset(or_die(aligned_alloc(64, count * size)), 0, count * size);
}

char *ps_copy_text(const char *text, size_t size) {
    char *copy = ps_alloc(size + 1, 1);
    if (size)
        memcpy(copy, text, size);
    return copy;
}

void *ps_extend(void *items, size_t count, size_t size) {
    if (count == 0 || (count >= FIRST_CAPACITY && (count & (count - 1)) == 0))
        items = ps_resize(items, count ? count * 2 : FIRST_CAPACITY, size);
    memset((char *)items + count * size, 0, size);
    return items;
}

void ps_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *)) {
    if (count > 1)
        qsort(items, count, size, compare);
}

void *ps_search(const void *key, const void *items, size_t count, size_t size,
                int (*compare)(const void *, const void *)) {
    return count ? bsearch(key, items, count, size, compare) : NULL;
}

int ps_compare_u32(const void *left, const void *right) {
    return PS_ORDER(*(const uint32_t *)left, *(const uint32_t *)right);
}

int ps_compare_u64(const void *left, const void *right) {
    return PS_ORDER(*(const uint64_t *)left, *(const uint64_t *)right);
}

size_t ps_sort_unique_u32(uint32_t *values, size_t count) {
    ps_sort(values, count, sizeof *values, ps_compare_u32);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (kept == 0 || values[i] != values[kept - 1])
            values[kept++] = values[i];
    return kept;
}
