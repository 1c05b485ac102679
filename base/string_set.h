/* A set of byte strings, numbered in the order in which they were added. */
#ifndef PS_BASE_STRING_SET_H
#define PS_BASE_STRING_SET_H

#include "base/buffer.h"

/* Starts zeroed. Lookups may run in parallel. */
typedef struct {
    ps_buffer bytes;
    size_t *ends;
    size_t count;
    uint32_t *slots; /* A string's number plus one, or 0. */
    size_t slot_count;
    uint64_t seed;
} ps_string_set;

/* The string's number, which is the old `count` if it is new. */
size_t ps_string_set_add(ps_string_set *set, ps_slice string);
/* `number` may be NULL. */
bool ps_string_set_find(const ps_string_set *set, ps_slice string, size_t *number);
ps_slice ps_string_set_at(const ps_string_set *set, size_t number);
void ps_string_set_free(ps_string_set *set);

/* Unpredictable, so that nobody can craft keys that collide. */
uint64_t ps_random_seed(void);

#endif
