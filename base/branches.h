/* What the compiler cannot know of a hot loop's branches. */
#ifndef PS_BASE_BRANCHES_H
#define PS_BASE_BRANCHES_H

#include <stdint.h>

#define PS_LIKELY(condition) __builtin_expect(!!(condition), 1)

/* Keeps the compiler from branching on how the value came about. */
static inline uint64_t ps_unforeseeable(uint64_t value) {
    __asm__("" : "+r"(value));
    return value;
}

#endif
