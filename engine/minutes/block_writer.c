#include "engine/minutes/block_writer.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>

#include "base/codec.h"

/* For a player, a game and a run, and what is written past them. */
enum { STEP_MOST_BYTES = PS_PLAYER_MAX_BYTES + 32 };

static void hand_over(ps_block_writer *writer) {
    if (writer->size)
        writer->sink(
            writer->sink_context,
            (ps_block){writer->epoch, writer->partition, {(const char *)writer->bytes, writer->size}});
    writer->size = 0;
}

static void make_room(ps_block_writer *writer) {
    if (writer->capacity == PS_BLOCK_MAX_BYTES) {
        hand_over(writer);
        return;
    }
    writer->capacity = PS_MIN(4 * (writer->capacity + STEP_MOST_BYTES), PS_BLOCK_MAX_BYTES);
    writer->bytes = ps_resize(writer->bytes, writer->capacity, 1);
}

static inline void put_word(uint8_t *at, uint64_t word) {
    word = htole64(word);
    memcpy(at, &word, sizeof word);
}

/* As ps_varint_put, without a branch. Returns the size. */
static inline size_t put_game(uint8_t *at, uint64_t game) {
    const size_t more = (size_t)(63 - __builtin_clzll(game | 1)) / 7;
    uint64_t word = 0x80808080U & ((UINT64_C(1) << 8 * more) - 1);
#pragma GCC unroll 5
    for (unsigned byte = 0; byte < 5; byte++)
        word |= game << byte & UINT64_C(0x7F) << 8 * byte;
    put_word(at, word);
    return more + 1;
}

/* Whether a run starts a player or a game cannot be foreseen. So both are always written, and masks decide
 * whether they stay. */
void ps_block_write_run(ps_block_writer *writer, ps_player player, bool same_player, ps_run run) {
    if (writer->capacity - writer->size < STEP_MOST_BYTES)
        make_room(writer);
    const ps_run last = writer->last;
    const size_t keeps_player = -(size_t)(same_player & (writer->size > 0));
    const size_t keeps_game = keeps_player & -(size_t)(run.game == last.game);
    const size_t extends = keeps_game & -(size_t)(run.first == last.last + 1);
    const size_t next = (keeps_player & ~keeps_game & PS_NEXT_GAME) | (keeps_game & PS_NEXT_RUN);
    uint8_t *at = writer->bytes + writer->size;
    *(at - (keeps_player & 1)) |= (uint8_t)(next << (2 * PS_MINUTE_BITS - 16));

    const size_t key_bytes = ps_tag_bytes(player.tag);
    uint8_t *key = ps_varint_put(at, player.tag);
    memcpy(key, player.bytes, PS_WALLET_BYTES);
    if (key_bytes > PS_WALLET_BYTES)
        memcpy(key, player.bytes, key_bytes);
    at += (size_t)(key + key_bytes - at) & ~keeps_player;
    at += put_game(at, run.game - (last.game & keeps_player)) & ~keeps_game;

    at -= PS_RUN_BYTES & extends;
    run.first ^= (uint16_t)((run.first ^ last.first) & extends);
    put_word(at, run.first | (uint64_t)run.last << PS_MINUTE_BITS);
    writer->size = (size_t)(at + PS_RUN_BYTES - writer->bytes);
    writer->last = run;
}

void ps_block_write(ps_block_writer *writer, ps_player player, const ps_run *runs, size_t count) {
    uint8_t padded[PS_WALLET_BYTES] = {0};
    if (ps_tag_bytes(player.tag) < sizeof padded)
        player.bytes = memcpy(padded, player.bytes, ps_tag_bytes(player.tag));
    for (size_t i = 0; i < count; i++)
        ps_block_write_run(writer, player, i > 0, runs[i]);
}

void ps_block_finish(ps_block_writer *writer) {
    hand_over(writer);
    free(writer->bytes);
    writer->bytes = NULL;
    writer->capacity = 0;
}
