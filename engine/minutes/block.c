#include "engine/minutes/block.h"

#include <stdlib.h>
#include <string.h>

#include "engine/base/calendar.h"
#include "engine/base/codec.h"
#include "engine/base/memory.h"

/* What follows a run. */
enum { NEXT_PLAYER = 0, NEXT_RUN = 1, NEXT_GAME = 2 };
enum { RUN_BYTES = 3, MINUTE_BITS = 11, MINUTE_MASK = (1 << MINUTE_BITS) - 1, GAME_MAX_BYTES = 5 };
/* A player with more runs is written in parts, each in a block of its own. */
enum { RUNS_AT_ONCE = PS_BLOCK_MAX_BYTES / 2 / (GAME_MAX_BYTES + RUN_BYTES) };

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

static void hand_over(ps_block_writer *writer) {
    if (writer->bytes.size)
        writer->sink(writer->sink_context,
                     (ps_block){writer->epoch, writer->partition, ps_buffer_slice(&writer->bytes)});
    ps_buffer_clear(&writer->bytes);
}

static void write_player(ps_block_writer *writer, ps_player player, const ps_run *runs, size_t count) {
    size_t key_bytes = ps_tag_bytes(player.tag);
    size_t most_bytes = PS_VARINT_BYTES + key_bytes + count * (GAME_MAX_BYTES + RUN_BYTES);
    if (writer->bytes.size + most_bytes > PS_BLOCK_MAX_BYTES)
        hand_over(writer);
    uint8_t *start = (uint8_t *)ps_buffer_room(&writer->bytes, most_bytes);
    uint8_t *at = ps_varint_put(start, player.tag);
    memcpy(at, player.bytes, key_bytes);
    at = ps_varint_put(at + key_bytes, runs[0].game);
    for (size_t i = 0; i < count; i++) {
        uint32_t next = i + 1 == count                     ? NEXT_PLAYER
                        : runs[i + 1].game == runs[i].game ? NEXT_RUN
                                                           : NEXT_GAME;
        uint32_t packed = runs[i].first | (uint32_t)runs[i].last << MINUTE_BITS | next << 2 * MINUTE_BITS;
        for (int byte = 0; byte < RUN_BYTES; byte++)
            *at++ = (uint8_t)(packed >> 8 * byte);
        if (next == NEXT_GAME)
            at = ps_varint_put(at, runs[i + 1].game - runs[i].game);
    }
    ps_buffer_grew(&writer->bytes, (size_t)(at - start));
}

void ps_block_write(ps_block_writer *writer, ps_player player, const ps_run *runs, size_t count) {
    PS_ASSERT(count > 0);
    for (; count > RUNS_AT_ONCE; runs += RUNS_AT_ONCE, count -= RUNS_AT_ONCE) {
        write_player(writer, player, runs, RUNS_AT_ONCE);
        hand_over(writer);
    }
    write_player(writer, player, runs, count);
}

void ps_block_finish(ps_block_writer *writer) {
    hand_over(writer);
    ps_buffer_free(&writer->bytes);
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

bool ps_block_read_runs(ps_block_reader *reader, ps_runs *runs) {
    uint64_t game;
    uint32_t lowest_first = 0;
    const uint8_t *at = ps_varint_get(reader->at, reader->end, &game);
    while (at && reader->end - at >= RUN_BYTES && game <= UINT32_MAX) {
        uint32_t packed = at[0] | (uint32_t)at[1] << 8 | (uint32_t)at[2] << 16;
        uint32_t next = packed >> 2 * MINUTE_BITS;
        ps_run run = {(uint32_t)game, packed & MINUTE_MASK, packed >> MINUTE_BITS & MINUTE_MASK};
        if (run.first < lowest_first || run.last < run.first || run.last >= PS_EPOCH_MINUTES ||
            next > NEXT_GAME)
            return false;
        ps_runs_add(runs, run);
        at += RUN_BYTES;
        lowest_first = run.last + 2U;
        if (next == NEXT_PLAYER) {
            reader->at = at;
            return true;
        }
        if (next == NEXT_GAME) {
            uint64_t step;
            at = ps_varint_get(at, reader->end, &step);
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
