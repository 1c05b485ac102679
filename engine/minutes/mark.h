/* A mark: the minutes that one player spent in one game within one window of 32 minutes. Two marks with
 * the same identity merge by OR, in any order, which is what makes ingest parallel. */
#ifndef PS_ENGINE_MINUTES_MARK_H
#define PS_ENGINE_MINUTES_MARK_H

#include <string.h>

#include "engine/minutes/player.h"

/* For the loops over marks: a second copy for AVX2 and BMI2, which the loader picks where the processor has
 * them. */
#if defined(__x86_64__) && !defined(__clang__) && __GNUC__ >= 12 && defined(__GLIBC__) && \
    !defined(__SANITIZE_ADDRESS__)
#define PS_CLONED __attribute__((target_clones("arch=x86-64-v3", "default")))
#else
#define PS_CLONED
#endif

enum {
    PS_WINDOW_MINUTES = 32,
    PS_EPOCH_WINDOWS = 45,
    PS_MARK_BATCH = 256,
    PS_TAG_BITS = 10,
    /* What the window's 22 bits reach: 255 years from the genesis. */
    PS_EPOCH_LIMIT = (1 << (32 - PS_TAG_BITS)) / PS_EPOCH_WINDOWS,
    PS_MARK_KEY_BYTES = PS_WALLET_BYTES
};

/* As ingest hands it over, a longer key is a pointer in `key`. Inside the aggregator such a mark is
 * wider than this struct, and its key runs on past the end. Unused key bytes are zero. */
typedef struct {
    uint32_t minutes; /* One bit each; never 0. */
    uint32_t place;   /* The window since the genesis, above the player's tag. */
    uint32_t game;
    uint8_t key[PS_MARK_KEY_BYTES];
} ps_mark;

static inline uint32_t ps_mark_tag(const ps_mark *mark) {
    return mark->place & ((1U << PS_TAG_BITS) - 1);
}

static inline uint32_t ps_mark_window(const ps_mark *mark) {
    return mark->place >> PS_TAG_BITS;
}

static inline bool ps_mark_is_wide(const ps_mark *mark) {
    return ps_mark_tag(mark) > PS_MARK_KEY_BYTES + 1;
}

/* Starts a mark, in window 0. A long key must stay where it is until the mark has been added. */
static inline void ps_mark_set_player(ps_mark *mark, ps_player player) {
    mark->place = player.tag;
    memset(mark->key, 0, sizeof mark->key);
    if (ps_mark_is_wide(mark))
        memcpy(mark->key, &player.bytes, sizeof player.bytes);
    else
        memcpy(mark->key, player.bytes, ps_tag_bytes(player.tag));
}

static inline ps_player ps_mark_player(const ps_mark *mark) {
    ps_player player = {ps_mark_tag(mark), mark->key};
    if (ps_mark_is_wide(mark))
        memcpy(&player.bytes, mark->key, sizeof player.bytes);
    return player;
}

/* The bits of minutes `first` to `last`, which lie in one window. */
static inline uint32_t ps_window_bits(uint32_t first, uint32_t last) {
    return (2U << last % PS_WINDOW_MINUTES) - (1U << first % PS_WINDOW_MINUTES);
}

#endif
