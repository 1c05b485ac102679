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

/* As ps_varint_put, but game ids take one or two bytes in no order that a branch could foresee. Returns the
 * size. */
static inline size_t put_game(uint8_t *at, uint64_t game) {
    if (game >> 14)
        return (size_t)(ps_varint_put(at, game) - at);
    const size_t more = game > 0x7F;
    put_word(at, (game & 0x7F) | more << 7 | game >> 7 << 8);
    return more + 1;
}

/* Whether a run starts a player or a game cannot be foreseen. So both are always written, and masks decide
 * whether they stay. */
static inline uint8_t *put_run(uint8_t *at, const ps_player_run *item, bool same_player, ps_run *last) {
    ps_run run = item->run;
    const size_t keeps_player = -(size_t)same_player;
    const size_t keeps_game = keeps_player & -(size_t)(run.game == last->game);
    const size_t extends = keeps_game & -(size_t)(run.first == last->last + 1);
    const size_t next = (keeps_player & ~keeps_game & PS_NEXT_GAME) | (keeps_game & PS_NEXT_RUN);
    /* The last byte of the run before. Reading it back would take longer than making it again. */
    *(at - (keeps_player & 1)) = (uint8_t)((last->last | next << PS_MINUTE_BITS) >> (16 - PS_MINUTE_BITS));

    const size_t key_bytes = ps_tag_bytes(item->tag);
    uint8_t *key = ps_varint_put(at, item->tag);
    memcpy(key, item->key, PS_WALLET_BYTES);
    if (key_bytes > PS_WALLET_BYTES)
        memcpy(key, item->key, key_bytes);
    at += (size_t)(key + key_bytes - at) & ~keeps_player;
    at += put_game(at, run.game - (last->game & keeps_player)) & ~keeps_game;

    at -= PS_RUN_BYTES & extends;
    run.first ^= (uint16_t)((run.first ^ last->first) & extends);
    put_word(at, run.first | (uint64_t)run.last << PS_MINUTE_BITS);
    *last = run;
    return at + PS_RUN_BYTES;
}

void ps_block_write_runs(ps_block_writer *writer, const ps_player_run *runs, size_t count) {
    ps_run last = writer->last;
    for (const ps_player_run *end = runs + count; runs < end;) {
        if (writer->capacity - writer->size < STEP_MOST_BYTES)
            make_room(writer);
        uint8_t *const start = writer->bytes, *at = start + writer->size;
        for (const uint8_t *limit = start + writer->capacity - STEP_MOST_BYTES; runs < end && at <= limit;
             runs++)
            at = put_run(at, runs, runs->same_player & (at > start), &last);
        writer->size = (size_t)(at - start);
    }
    writer->last = last;
}

void ps_block_write(ps_block_writer *writer, ps_player player, const ps_run *runs, size_t count) {
    uint8_t padded[PS_WALLET_BYTES] = {0};
    if (ps_tag_bytes(player.tag) < sizeof padded)
        player.bytes = memcpy(padded, player.bytes, ps_tag_bytes(player.tag));
    for (size_t i = 0; i < count; i++)
        ps_block_write_runs(writer, &(ps_player_run){player.bytes, runs[i], player.tag, i > 0}, 1);
}

void ps_block_finish(ps_block_writer *writer) {
    hand_over(writer);
    free(writer->bytes);
    writer->bytes = NULL;
    writer->capacity = 0;
}
