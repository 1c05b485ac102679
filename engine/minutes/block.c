#include "engine/minutes/block.h"

#include <stdlib.h>

#include "base/calendar.h"
#include "base/codec.h"

enum { MINUTE_MASK = (1 << PS_MINUTE_BITS) - 1 };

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
