#include "engine/minutes/seal.h"

#include <stdlib.h>

#include "engine/base/memory.h"
#include "engine/minutes/lane.h"

enum { WINDOW_BITS = 6, EPOCH_SHIFT = 32 + WINDOW_BITS, INSERTION_SORT_MOST = 24 };

typedef struct {
    uint64_t hash;
    uint64_t order; /* Epoch, game, and window within the epoch. */
    const ps_mark *record;
} entry;

static uint32_t epoch_of(const entry *item) {
    return (uint32_t)(item->order >> EPOCH_SHIFT);
}

static entry *list_entries(const ps_pile *piles, size_t total, uint64_t seed) {
    entry *entries = ps_resize(NULL, total, sizeof *entries);
    for (size_t lane = 0, at = 0; lane < PS_LANES; lane++) {
        for (size_t i = 0; i < piles[lane].count; i++) {
            const ps_mark *record = ps_pile_at(&piles[lane], i, ps_lane_bytes(lane));
            uint64_t window = ps_mark_window(record);
            entries[at++] = (entry){lane == 0 ? ps_lane_player_hash(record, PS_NARROW_BYTES, seed)
                                              : ps_player_hash(ps_lane_player(record), seed),
                                    window / PS_EPOCH_WINDOWS << EPOCH_SHIFT |
                                        (uint64_t)record->game << WINDOW_BITS | window % PS_EPOCH_WINDOWS,
                                    record};
        }
    }
    return entries;
}

static inline bool precedes(const entry *a, const entry *b) {
    return (a->hash < b->hash) | ((a->hash == b->hash) & (a->order < b->order));
}

static int by_hash_key_and_order(const void *left, const void *right) {
    const entry *a = left, *b = right;
    if (a->hash != b->hash)
        return PS_ORDER(a->hash, b->hash);
    int order = ps_player_compare(ps_lane_player(a->record), ps_lane_player(b->record));
    return order ? order : PS_ORDER(a->order, b->order);
}

/* By hash and order. Hashes are uniform, so one counting pass leaves little but each player's own marks. */
static entry *sorted_entries(const entry *entries, size_t total) {
    unsigned bits = 64U - (unsigned)__builtin_clzll(total);
    size_t buckets = (size_t)1 << bits;
    size_t *ends = ps_alloc(buckets + 1, sizeof *ends);
    entry *sorted = ps_resize(NULL, total, sizeof *sorted);
    for (size_t i = 0; i < total; i++)
        ends[(entries[i].hash << 8 >> (64 - bits)) + 1]++;
    for (size_t i = 0; i < buckets; i++)
        ends[i + 1] += ends[i];
    for (size_t i = 0; i < total; i++)
        sorted[ends[entries[i].hash << 8 >> (64 - bits)]++] = entries[i];
    for (size_t i = 0, start = 0; i < buckets; start = ends[i++])
        if (ends[i] - start > INSERTION_SORT_MOST)
            qsort(sorted + start, ends[i] - start, sizeof *sorted, by_hash_key_and_order);
    for (size_t i = 1; i < total; i++) {
        entry moved = sorted[i];
        size_t at = i;
        for (; at > 0 && precedes(&moved, &sorted[at - 1]); at--)
            sorted[at] = sorted[at - 1];
        sorted[at] = moved;
    }
    free(ends);
    return sorted;
}

static bool same_player(const entry *a, const entry *b) {
    if (ps_mark_tag(a->record) != ps_mark_tag(b->record))
        return false;
    if (!ps_mark_is_wide(a->record))
        return memcmp(a->record->key, b->record->key, PS_MARK_KEY_BYTES) == 0;
    return ps_player_compare(ps_lane_player(a->record), ps_lane_player(b->record)) == 0;
}

static void add_runs(ps_runs *runs, const entry *item) {
    uint32_t base = (uint32_t)(item->order % (1U << WINDOW_BITS)) * PS_WINDOW_MINUTES;
    for (uint64_t bits = item->record->minutes; bits;) {
        uint64_t carried = bits + (bits & -bits);
        ps_run run = {item->record->game, (uint16_t)(base + (uint32_t)__builtin_ctzll(bits)),
                      (uint16_t)(base + (uint32_t)__builtin_ctzll(carried) - 1)};
        ps_run *last = runs->count ? &runs->items[runs->count - 1] : NULL;
        if (last && last->game == run.game && last->last + 1 == run.first)
            last->last = run.last;
        else
            ps_runs_add(runs, run);
        bits &= carried;
    }
}

/* One writer for each epoch from the lowest to the highest. */
typedef struct {
    ps_block_writer *writers;
    uint32_t first_epoch;
    ps_runs runs;
} output;

/* Writes entries that share a hash. Those are one player's, unless two keys collide. */
static void write_group(output *out, entry *group, size_t count) {
    bool collided = false;
    for (size_t i = 1; i < count; i++)
        collided |= !same_player(&group[0], &group[i]);
    if (collided)
        qsort(group, count, sizeof *group, by_hash_key_and_order);
    for (size_t i = 0; i < count; i++) {
        add_runs(&out->runs, &group[i]);
        if (i + 1 < count && epoch_of(&group[i]) == epoch_of(&group[i + 1]) &&
            (!collided || same_player(&group[i], &group[i + 1])))
            continue;
        ps_block_write(&out->writers[epoch_of(&group[i]) - out->first_epoch], ps_lane_player(group[i].record),
                       out->runs.items, out->runs.count);
        out->runs.count = 0;
    }
}

void ps_seal(const ps_pile *piles, uint32_t partition, uint64_t seed, ps_block_sink *sink,
             void *sink_context) {
    size_t total = 0;
    for (size_t lane = 0; lane < PS_LANES; lane++)
        total += piles[lane].count;
    if (total == 0)
        return;
    entry *listed = list_entries(piles, total, seed);
    entry *entries = sorted_entries(listed, total);
    free(listed);

    output out = {.first_epoch = UINT32_MAX};
    uint32_t last_epoch = 0;
    for (size_t i = 0; i < total; i++) {
        out.first_epoch = PS_MIN(out.first_epoch, epoch_of(&entries[i]));
        last_epoch = PS_MAX(last_epoch, epoch_of(&entries[i]));
    }
    uint32_t epochs = last_epoch - out.first_epoch + 1;
    out.writers = ps_alloc(epochs, sizeof *out.writers);
    for (uint32_t i = 0; i < epochs; i++)
        out.writers[i] = (ps_block_writer){out.first_epoch + i, partition, sink, sink_context, {0}};
    for (size_t start = 0, end = 0; start < total; start = end) {
        while (end < total && entries[end].hash == entries[start].hash)
            end++;
        write_group(&out, entries + start, end - start);
    }
    for (uint32_t i = 0; i < epochs; i++)
        ps_block_finish(&out.writers[i]);
    free(out.writers);
    free(out.runs.items);
    free(entries);
}
