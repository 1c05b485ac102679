#include "aggregate/marks/seal.h"

#include <stdlib.h>

#include "aggregate/marks/width_class.h"
#include "base/memory.h"
#include "engine/minutes/block_writer.h"

enum { WINDOW_BITS = 6, EPOCH_SHIFT = 32 + WINDOW_BITS, INSERTION_SORT_MOST = 96 };

typedef struct {
    uint64_t hash;
    uint64_t order; /* Epoch, game, and window within the epoch. */
    const ps_mark *record;
} entry;

static uint32_t epoch_of(const entry *item) {
    return (uint32_t)(item->order >> EPOCH_SHIFT);
}

typedef struct {
    uint32_t lowest;
    uint32_t highest;
} window_range;

PS_HOT entry *list_buffer(entry *next, const ps_mark_buffer *buffer, size_t width, uint64_t seed,
                          window_range *range) {
    window_range own = *range;
    for (size_t first = 0; first < buffer->count; first += PS_PAGE_BYTES / width) {
        const size_t count = PS_MIN(buffer->count - first, PS_PAGE_BYTES / width);
        const char *page = (const char *)ps_mark_buffer_at(buffer, first, width);
        const char *next_page = first + count < buffer->count
                                    ? (const char *)ps_mark_buffer_at(buffer, first + count, width)
                                    : page;
        for (size_t at = 0; at < count * width; at += width) {
            const ps_mark *record = (const void *)(page + at);
            const uint32_t window = ps_mark_window(record);
            __builtin_prefetch(next_page + at, 0, 2);
            own = (window_range){PS_MIN(own.lowest, window), PS_MAX(own.highest, window)};
            *next++ = (entry){ps_buffered_player_hash(record, width, seed),
                              (uint64_t)(window / PS_EPOCH_WINDOWS) << EPOCH_SHIFT |
                                  (uint64_t)record->game << WINDOW_BITS | window % PS_EPOCH_WINDOWS,
                              record};
        }
    }
    *range = own;
    return next;
}

static entry *list_entries(const ps_mark_buffer *buffers, size_t total, uint64_t seed, window_range *range) {
    entry *entries = ps_resize(NULL, total, sizeof *entries);
    *range = (window_range){UINT32_MAX, 0};
    entry *next = list_buffer(entries, &buffers[0], PS_NARROW_BYTES, seed, range);
    for (size_t width_class = 1; width_class < PS_WIDTH_CLASSES; width_class++)
        next = list_buffer(next, &buffers[width_class], ps_class_bytes(width_class), seed, range);
    return entries;
}

static inline bool precedes(const entry *a, const entry *b) {
    __extension__ typedef unsigned __int128 wide;
    return ((wide)a->hash << 64 | a->order) < ((wide)b->hash << 64 | b->order);
}

static int by_hash_key_and_order(const void *left, const void *right) {
    const entry *a = left, *b = right;
    if (a->hash != b->hash)
        return PS_ORDER(a->hash, b->hash);
    int order = ps_player_compare(ps_buffered_player(a->record), ps_buffered_player(b->record));
    return order ? order : PS_ORDER(a->order, b->order);
}

/* A word that orders most entries rightly: the top of the hash, the game and the window if they are small,
 * and below those the entry's number. */
static inline uint64_t rough_key(const entry *item, size_t number, unsigned number_bits) {
    enum { HASH_BITS = 28, GAME_BITS = 14 };
    const uint64_t order =
        PS_MIN(item->order % (UINT64_C(1) << EPOCH_SHIFT), (1U << (GAME_BITS + WINDOW_BITS)) - 1);
    const uint64_t key = (item->hash << 8 >> (64 - HASH_BITS) << (GAME_BITS + WINDOW_BITS) | order)
                         << (64 - HASH_BITS - GAME_BITS - WINDOW_BITS);
    return key >> number_bits << number_bits | number;
}

/* Moves each key back by as many as a few places, without a branch. */
static void sort_nearby(uint64_t *keys, size_t total) {
    enum { REACH = 6 };
    uint64_t highest[REACH] = {0};
    for (size_t i = 0; i < total + REACH; i++) {
        uint64_t key = i < total ? keys[i] : UINT64_MAX;
#pragma GCC unroll 8
        for (size_t place = 0; place < REACH; place++) {
            const uint64_t held = highest[place];
            highest[place] = PS_MAX(held, key);
            key = PS_MIN(held, key);
        }
        if (i >= REACH)
            keys[i - REACH] = key;
    }
}

/* By hash and order. Hashes are uniform, so one counting pass leaves little but each player's own marks. */
static entry *sorted_entries(const entry *entries, size_t total) {
    PS_ASSERT(total <= UINT32_MAX);
    const unsigned bits = 64U - (unsigned)__builtin_clzll(total);
    const size_t buckets = (size_t)1 << bits;
    uint32_t fullest = 0, *ends = ps_alloc(buckets + 1, sizeof *ends);
    uint64_t *keys = ps_resize(NULL, total, sizeof *keys);
    entry *sorted = ps_resize(NULL, total, sizeof *sorted);
    for (size_t i = 0; i < total; i++)
        ends[(entries[i].hash << 8 >> (64 - bits)) + 1]++;
    for (size_t i = 1, sum = 0; i <= buckets; i++) {
        fullest = PS_MAX(fullest, ends[i]);
        ends[i] = (uint32_t)(sum += ends[i]);
    }
    for (size_t i = 0; i < total; i++)
        keys[ends[entries[i].hash << 8 >> (64 - bits)]++] = rough_key(&entries[i], i, bits);
    sort_nearby(keys, total);
    for (size_t i = 0; i < total; i++)
        sorted[i] = entries[keys[i] & (buckets - 1)];
    for (size_t i = 0, start = 0; fullest > INSERTION_SORT_MOST && i < buckets; start = ends[i++])
        if (ends[i] - start > INSERTION_SORT_MOST)
            qsort(sorted + start, ends[i] - start, sizeof *sorted, by_hash_key_and_order);
    for (size_t i = 1; i < total; i++) {
        if (!precedes(&sorted[i], &sorted[i - 1]))
            continue;
        entry moved = sorted[i];
        size_t at = i;
        for (; at > 0 && precedes(&moved, &sorted[at - 1]); at--)
            sorted[at] = sorted[at - 1];
        sorted[at] = moved;
    }
    free(keys);
    free(ends);
    return sorted;
}

static inline bool same_key(const ps_mark *a, const ps_mark *b) {
    if (ps_mark_is_wide(a))
        return ps_mark_tag(a) == ps_mark_tag(b) &&
               memcmp(ps_buffered_player(a).bytes, ps_buffered_player(b).bytes, ps_mark_tag(a) - 1) == 0;
    return !((ps_mark_tag(a) ^ ps_mark_tag(b)) | (ps_word_at(a->key, 0) ^ ps_word_at(b->key, 0)) |
             (ps_word_at(a, 2) ^ ps_word_at(b, 2)) | (ps_word_at(a, 3) ^ ps_word_at(b, 3)));
}

/* Notes which entries have the player of the one before. False if two players share a hash. */
static bool find_players(const entry *entries, size_t total, bool *same_player) {
    bool collided = false;
    for (size_t i = 1; i < total; i++) {
        __builtin_prefetch(entries[PS_MIN(i + 32, total - 1)].record);
        same_player[i] = same_key(entries[i].record, entries[i - 1].record);
        collided |= (entries[i].hash == entries[i - 1].hash) & !same_player[i];
    }
    return !collided;
}

/* Adds the runs of a window's minutes, and returns the new end of the list. */
static inline ps_player_run *list_runs(ps_player_run *end, const entry *item, uint32_t minutes,
                                       bool same_player) {
    const uint32_t base = (uint32_t)(item->order % (1U << WINDOW_BITS)) * PS_WINDOW_MINUTES;
    const ps_player player = ps_buffered_player(item->record);
    for (uint64_t bits = minutes; bits; same_player = true) {
        uint64_t carried = bits + (bits & -bits);
        ps_run run = {item->record->game, (uint16_t)(base + (uint32_t)__builtin_ctzll(bits)),
                      (uint16_t)(base + (uint32_t)__builtin_ctzll(carried) - 1)};
        *end++ = (ps_player_run){player.bytes, run, player.tag, same_player};
        bits &= carried;
    }
    return end;
}

/* There is one writer for each epoch from the lowest to the highest. */
static void write_entries(const entry *entries, size_t total, const bool *same_player,
                          ps_block_writer *writers) {
    enum { LISTED_RUNS = 128 };
    ps_player_run runs[LISTED_RUNS + PS_WINDOW_MINUTES / 2], *end = runs;
    ps_block_writer *writer = writers;
    for (size_t i = 0, next; i < total; i = next) {
        const bool same_epoch = epoch_of(&entries[i]) == writer->epoch;
        if (!same_epoch || end >= runs + LISTED_RUNS) {
            ps_block_write_runs(writer, runs, (size_t)(end - runs));
            writer = &writers[epoch_of(&entries[i]) - writers[0].epoch];
            end = runs;
        }
        __builtin_prefetch(entries[PS_MIN(i + 16, total - 1)].record);
        uint32_t minutes = entries[i].record->minutes;
        for (next = i + 1; next < total && entries[next].order == entries[i].order && same_player[next];
             next++)
            minutes |= entries[next].record->minutes;
        end = list_runs(end, &entries[i], minutes, same_player[i] & same_epoch);
    }
    ps_block_write_runs(writer, runs, (size_t)(end - runs));
}

void ps_seal(const ps_mark_buffer *buffers, uint32_t partition, uint64_t seed, ps_block_sink *sink,
             void *sink_context) {
    size_t total = 0;
    for (size_t width_class = 0; width_class < PS_WIDTH_CLASSES; width_class++)
        total += buffers[width_class].count;
    if (total == 0)
        return;
    window_range windows;
    entry *listed = list_entries(buffers, total, seed, &windows);
    entry *entries = sorted_entries(listed, total);
    free(listed);
    bool *same_player = ps_alloc(total, sizeof *same_player);
    if (!find_players(entries, total, same_player)) {
        qsort(entries, total, sizeof *entries, by_hash_key_and_order);
        find_players(entries, total, same_player);
    }

    const uint32_t first_epoch = windows.lowest / PS_EPOCH_WINDOWS;
    const uint32_t epochs = windows.highest / PS_EPOCH_WINDOWS - first_epoch + 1;
    ps_block_writer *writers = ps_alloc(epochs, sizeof *writers);
    for (uint32_t i = 0; i < epochs; i++)
        writers[i] = (ps_block_writer){first_epoch + i, partition, sink, .sink_context = sink_context};
    write_entries(entries, total, same_player, writers);
    for (uint32_t i = 0; i < epochs; i++)
        ps_block_finish(&writers[i]);
    free(writers);
    free(same_player);
    free(entries);
}
