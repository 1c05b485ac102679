#include "engine/minutes/block.h"

#include <stdlib.h>
#include <string.h>

#include "base/calendar.h"
#include "base/codec.h"
#include "base/memory.h"

enum { MINUTE_MASK = (1 << PS_MINUTE_BITS) - 1 };

void ps_blocks_add(ps_blocks *blocks, ps_block block) {
    *PS_APPEND(blocks->items, blocks->count) = block;
}

void ps_blocks_add_copy(void *blocks, ps_block block) {
    ps_blocks *list = blocks;
#pragma omp critical(ps_blocks)
    {
        ps_spill_add(&list->incoming, block.bytes);
        list->incoming_count++;
        ps_blocks_add(list, block);
    }
}

void ps_blocks_end_copies(ps_blocks *blocks) {
    const char *bytes = ps_spill_finish(&blocks->incoming).data;
    for (size_t i = blocks->count - blocks->incoming_count; i < blocks->count; i++) {
        blocks->items[i].bytes.data = bytes;
        bytes += blocks->items[i].bytes.size;
    }
    *PS_APPEND(blocks->owned, blocks->owned_count) = blocks->incoming;
    blocks->incoming = (ps_spill){0};
    blocks->incoming_count = 0;
}

static int by_epoch_and_partition(const void *left, const void *right) {
    const ps_block *a = left, *b = right;
    return a->epoch != b->epoch ? PS_ORDER(a->epoch, b->epoch) : PS_ORDER(a->partition, b->partition);
}

void ps_blocks_sort(ps_blocks *blocks) {
    PS_ASSERT(blocks->incoming_count == 0);
    ps_sort(blocks->items, blocks->count, sizeof *blocks->items, by_epoch_and_partition);
}

void ps_blocks_add_epoch(ps_blocks *blocks, const ps_blocks *sorted, uint32_t epoch) {
    size_t low = 0;
    for (size_t high = sorted->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (sorted->items[middle].epoch < epoch)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < sorted->count && sorted->items[low].epoch == epoch; low++)
        ps_blocks_add(blocks, sorted->items[low]);
}

void ps_blocks_free(ps_blocks *blocks) {
    for (size_t i = 0; i < blocks->owned_count; i++)
        ps_spill_free(&blocks->owned[i]);
    free(blocks->owned);
    free(blocks->items);
    *blocks = (ps_blocks){0};
}

ps_block_reader ps_block_open(ps_slice bytes) {
    const uint8_t *start = (const uint8_t *)bytes.data;
    return (ps_block_reader){.at = start, .end = start + bytes.size};
}

bool ps_block_read_player(ps_block_reader *reader) {
    uint64_t tag;
    const uint8_t *key = ps_varint_get(reader->at, reader->end, &tag);
    if (!key || tag >= PS_TAG_LIMIT || ps_tag_bytes((uint32_t)tag) > (size_t)(reader->end - key))
        return false;
    reader->player = (ps_player){(uint32_t)tag, key};
    reader->at = key + ps_tag_bytes((uint32_t)tag);
    return true;
}

/* Game ids take one or two bytes in no order that a branch could foresee. */
static inline const uint8_t *get_game(const uint8_t *at, const uint8_t *end, uint64_t *value) {
    if (end - at < 2 || at[0] & at[1] & 0x80)
        return ps_varint_get(at, end, value);
    const uint64_t more = at[0] >> 7;
    *value = (at[0] & 0x7FU) | ((uint64_t)at[1] << 7 & -more);
    return at + 1 + more;
}

bool ps_block_read_runs(ps_block_reader *reader, ps_runs *runs) {
    uint64_t game;
    uint32_t lowest_first = 0;
    const uint8_t *at = get_game(reader->at, reader->end, &game);
    while (at && reader->end - at >= PS_RUN_BYTES && game <= UINT32_MAX) {
        uint32_t packed = at[0] | (uint32_t)at[1] << 8 | (uint32_t)at[2] << 16;
        uint32_t next = packed >> 2 * PS_MINUTE_BITS;
        ps_run run = {(uint32_t)game, packed & MINUTE_MASK, packed >> PS_MINUTE_BITS & MINUTE_MASK};
        if (run.first < lowest_first || run.last < run.first || run.last >= PS_EPOCH_MINUTES ||
            next > PS_NEXT_GAME)
            return false;
        ps_runs_add(runs, run);
        at += PS_RUN_BYTES;
        lowest_first = run.last + 2U;
        if (next == PS_NEXT_PLAYER) {
            reader->at = at;
            return true;
        }
        if (next == PS_NEXT_GAME) {
            uint64_t step;
            at = get_game(at, reader->end, &step);
            if (step == 0 || step > UINT32_MAX)
                return false;
            game += step;
            lowest_first = 0;
        }
    }
    return false;
}

bool ps_block_valid(ps_block block, uint64_t seed) {
    ps_block_reader reader = ps_block_open(block.bytes);
    ps_runs runs = {0};
    bool valid = block.bytes.size > 0 && block.bytes.size <= PS_BLOCK_MAX_BYTES;
    while (valid && reader.at < reader.end) {
        ps_block_reader before = reader;
        runs.count = 0;
        valid = ps_block_read_player(&reader) && ps_block_read_runs(&reader, &runs);
        if (!valid)
            break;
        reader.hash = ps_player_hash(reader.player, seed);
        valid = ps_partition_of(reader.hash) == block.partition &&
                (!before.player.bytes || before.hash < reader.hash ||
                 (before.hash == reader.hash && ps_player_compare(before.player, reader.player) < 0));
    }
    free(runs.items);
    return valid;
}
