/* Blocks: the immutable, compact form of minute sets, in scratch files and in the store alike.
 * docs/formats.md gives the bytes. A block holds players of one epoch and partition, ordered by hash and
 * then by key. Any number of blocks may hold the same player: together they mean the union. */
#ifndef PS_ENGINE_MINUTES_BLOCK_H
#define PS_ENGINE_MINUTES_BLOCK_H

#include "base/memory.h"
#include "engine/minutes/player.h"

enum { PS_BLOCK_MAX_BYTES = 1 << 20 };

typedef struct {
    uint32_t epoch;
    uint32_t partition;
    ps_slice bytes;
} ps_block;

/* Takes a finished block, whose bytes last only for the call. May be called from several threads at once. */
typedef void ps_block_sink(void *context, ps_block block);

/* Minutes `first` to `last` of an epoch, in one game. */
typedef struct {
    uint32_t game;
    uint16_t first;
    uint16_t last;
} ps_run;

typedef struct {
    ps_run *items;
    size_t count;
    size_t capacity;
} ps_runs;

/* A run is packed into three bytes: its two minutes, and then what follows it. */
enum { PS_RUN_BYTES = 3, PS_MINUTE_BITS = 11 };
enum { PS_NEXT_PLAYER = 0, PS_NEXT_RUN = 1, PS_NEXT_GAME = 2 };

typedef struct {
    const uint8_t *at;
    const uint8_t *end;
    ps_player player;
    uint64_t hash;
} ps_block_reader;

ps_block_reader ps_block_open(ps_slice bytes);
/* The two alternate until `at` reaches `end`. Both are false for malformed bytes. Runs are appended. */
bool ps_block_read_player(ps_block_reader *reader);
bool ps_block_read_runs(ps_block_reader *reader, ps_runs *runs);

/* For blocks from a source that is not trusted: checks the form, the order and the partition. */
bool ps_block_valid(ps_block block, uint64_t seed);

static inline void ps_runs_add(ps_runs *runs, ps_run run) {
    if (!runs->items || runs->count == runs->capacity) {
        runs->capacity = runs->capacity * 2 + 64;
        runs->items = ps_resize(runs->items, runs->capacity, sizeof run);
    }
    runs->items[runs->count++] = run;
}

#endif
