#include "base/string_set.h"

#include <stdlib.h>
#include <sys/random.h>
#include <xxhash.h>

#include "base/memory.h"

uint64_t ps_random_seed(void) {
    uint64_t seed;
    if (getrandom(&seed, sizeof seed, 0) != sizeof seed)
        ps_die("the kernel gives no random numbers");
    return seed;
}

ps_slice ps_string_set_at(const ps_string_set *set, size_t number) {
    size_t start = number ? set->ends[number - 1] : 0;
    return (ps_slice){set->bytes.data + start, set->ends[number] - start};
}

/* The slot that holds the string, or the empty one where it belongs. */
static uint32_t *slot_of(const ps_string_set *set, ps_slice string) {
    for (size_t at = XXH3_64bits_withSeed(string.data, string.size, set->seed);; at++) {
        uint32_t *slot = &set->slots[at & (set->slot_count - 1)];
        if (*slot == 0 || ps_slice_equal(ps_string_set_at(set, *slot - 1), string))
            return slot;
    }
}

static void grow(ps_string_set *set) {
    free(set->slots);
    set->slot_count = set->slot_count ? set->slot_count * 4 : 16;
    set->slots = ps_alloc(set->slot_count, sizeof *set->slots);
    set->seed = ps_random_seed();
    for (size_t i = 0; i < set->count; i++)
        *slot_of(set, ps_string_set_at(set, i)) = (uint32_t)i + 1;
}

size_t ps_string_set_add(ps_string_set *set, ps_slice string) {
    PS_ASSERT(set->count < UINT32_MAX);
    if (2 * set->count >= set->slot_count)
        grow(set);
    uint32_t *slot = slot_of(set, string);
    if (*slot == 0) {
        ps_buffer_add_slice(&set->bytes, string);
        *PS_APPEND(set->ends, set->count) = set->bytes.size;
        *slot = (uint32_t)set->count;
    }
    return *slot - 1;
}

bool ps_string_set_find(const ps_string_set *set, ps_slice string, size_t *number) {
    uint32_t found = set->count ? *slot_of(set, string) : 0;
    if (found && number)
        *number = found - 1;
    return found != 0;
}

void ps_string_set_free(ps_string_set *set) {
    ps_buffer_free(&set->bytes);
    free(set->ends);
    free(set->slots);
    *set = (ps_string_set){0};
}
