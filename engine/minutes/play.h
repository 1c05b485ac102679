/* What players played in one epoch: one player's play, and a batch of players. */
#ifndef PS_ENGINE_MINUTES_PLAY_H
#define PS_ENGINE_MINUTES_PLAY_H

#include "base/memory.h"
#include "engine/minutes/player.h"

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

/* Borrows its player and its runs. */
typedef struct {
    ps_player player;
    uint32_t partition;
    const ps_run *runs; /* By game and minute; they neither overlap nor touch. */
    size_t run_count;
} ps_play;

enum { PS_PLAY_BATCH = 256 };

/* Players of one partition, in block order. The length of a loop over one player's few runs cannot be
 * foreseen, so the busy loops go over a whole batch. */
typedef struct {
    uint32_t partition;
    size_t enough_runs; /* A batch ends with the player who brings it to so many. */
    size_t count;
    ps_player *players; /* And a spare one. */
    size_t *starts;     /* Of each player's runs, and then their end. */
    ps_runs runs;
} ps_plays;

/* `enough_runs` is from 1 to PS_PLAY_BATCH. */
ps_plays ps_plays_create(uint32_t partition, size_t enough_runs);
void ps_plays_free(ps_plays *plays);

/* Makes room for `more`, and returns their place. */
ps_run *ps_runs_reserve(ps_runs *runs, size_t more);

static inline ps_play ps_play_at(const ps_plays *plays, size_t number) {
    return (ps_play){plays->players[number], plays->partition, plays->runs.items + plays->starts[number],
                     plays->starts[number + 1] - plays->starts[number]};
}

/* The minutes of the game whose runs start at `*at`, which moves on to the next game. */
uint32_t ps_play_next_game(const ps_play *play, size_t *at);

#endif
