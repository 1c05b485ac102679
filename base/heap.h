/* A binary heap in an array, the lowest item first. With constant arguments, it compiles to code for that one
 * type. */
#ifndef PS_BASE_HEAP_H
#define PS_BASE_HEAP_H

#include <stddef.h>
#include <string.h>

#include "base/error.h"

typedef int ps_comparison(const void *left, const void *right);

/* Moves the item at `parent` down to its place. Doing so for each item, from the last, builds a heap. */
static inline __attribute__((always_inline)) void
ps_heap_sift_down(void *heap, size_t count, size_t item_bytes, ps_comparison *compare, size_t parent) {
    enum { ITEM_MOST_BYTES = 64 };
    char *items = heap, held[ITEM_MOST_BYTES];
    PS_ASSERT(item_bytes <= sizeof held);
    for (size_t child = 2 * parent + 1; child < count; parent = child, child = 2 * parent + 1) {
        child +=
            child + 1 < count && compare(items + (child + 1) * item_bytes, items + child * item_bytes) < 0;
        char *above = items + parent * item_bytes, *below = items + child * item_bytes;
        if (compare(above, below) <= 0)
            return;
        memcpy(held, above, item_bytes);
        memcpy(above, below, item_bytes);
        memcpy(below, held, item_bytes);
    }
}

#endif
