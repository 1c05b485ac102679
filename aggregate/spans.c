#include "aggregate/spans.h"

#include "base/calendar.h"
#include "engine/minutes/block_writer.h"
#include "engine/vault/epoch_record.h"

enum { MOST_BYTES = 2 << 20 };

typedef struct ps_long_span {
    uint64_t hash;
    union {
        size_t offset;
        const uint8_t *bytes;
    } key;
    uint32_t tag;
    uint32_t game;
    uint32_t first;
    uint32_t last;
} span;

bool ps_spans_add(ps_spans *spans, uint64_t seed, const ps_mark *mark, uint32_t first, uint32_t last) {
    const ps_player player = ps_mark_player(mark);
    *PS_APPEND(spans->items, spans->count) =
        (span){ps_player_hash(player, seed), {spans->keys.size}, player.tag, mark->game, first, last};
    ps_buffer_add(&spans->keys, player.bytes, PS_MAX(ps_tag_bytes(player.tag), PS_MARK_KEY_BYTES));
    return spans->count * sizeof(span) + spans->keys.size >= MOST_BYTES;
}

static int compare_players(const span *a, const span *b) {
    return a->hash != b->hash
               ? PS_ORDER(a->hash, b->hash)
               : ps_player_compare((ps_player){a->tag, a->key.bytes}, (ps_player){b->tag, b->key.bytes});
}

static int in_block_order(const void *left, const void *right) {
    const span *a = left, *b = right;
    const int order = compare_players(a, b);
    return order ? order : a->game != b->game ? PS_ORDER(a->game, b->game) : PS_ORDER(a->first, b->first);
}

/* Writes the parts that lie in the writer's epoch, and returns the next epoch that has any, or PS_NO_EPOCH.
 */
static uint32_t write_epoch(ps_block_writer *writer, const span *items, size_t count) {
    const uint32_t start = writer->epoch * PS_EPOCH_MINUTES, end = start + PS_EPOCH_MINUTES;
    uint32_t next = PS_NO_EPOCH;
    const span *written = NULL;
    for (const span *item = items; item < items + count; item++) {
        if (item->last >= end)
            next = PS_MIN(next, PS_MAX(item->first, end) / PS_EPOCH_MINUTES);
        if (item->first >= end || item->last < start)
            continue;
        const ps_run run = {item->game, (uint16_t)(PS_MAX(item->first, start) - start),
                            (uint16_t)(PS_MIN(item->last, end - 1) - start)};
        const bool same_player = written && compare_players(written, item) == 0;
        ps_block_write_runs(writer, &(ps_player_run){item->key.bytes, run, item->tag, same_player}, 1);
        written = item;
    }
    ps_block_finish(writer);
    return next;
}

/* Returns how many are left once those that overlap are one. */
static size_t unite(span *items, size_t count) {
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        span *last = &items[kept - (kept > 0)];
        if (kept > 0 && items[i].game == last->game && items[i].first <= last->last + 1 &&
            compare_players(last, &items[i]) == 0)
            last->last = PS_MAX(last->last, items[i].last);
        else
            items[kept++] = items[i];
    }
    return kept;
}

void ps_spans_write(ps_spans *spans, ps_block_sink *sink, void *sink_context) {
    span *items = spans->items;
    for (size_t i = 0; i < spans->count; i++)
        items[i].key.bytes = (const uint8_t *)spans->keys.data + items[i].key.offset;
    ps_sort(items, spans->count, sizeof *items, in_block_order);
    const size_t count = unite(items, spans->count);
    for (size_t first = 0, end = 0; first < count; first = end) {
        uint32_t epoch = PS_NO_EPOCH;
        const uint32_t partition = ps_partition_of(items[first].hash);
        for (; end < count && ps_partition_of(items[end].hash) == partition; end++)
            epoch = PS_MIN(epoch, items[end].first / PS_EPOCH_MINUTES);
        while (epoch != PS_NO_EPOCH)
            epoch = write_epoch(&(ps_block_writer){epoch, partition, sink, .sink_context = sink_context},
                                items + first, end - first);
    }
    free(items);
    ps_buffer_free(&spans->keys);
    *spans = (ps_spans){0};
}
