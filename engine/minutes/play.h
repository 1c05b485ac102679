/* All that one player played in one epoch. */
#ifndef PS_ENGINE_MINUTES_PLAY_H
#define PS_ENGINE_MINUTES_PLAY_H

#include "engine/minutes/block.h"

/* Borrows its player and its runs. */
typedef struct {
    ps_player player;
    uint32_t partition;
    const ps_run *runs; /* By game and minute; they neither overlap nor touch. */
    size_t run_count;
} ps_play;

/* The minutes of the game whose runs start at `*at`, which moves on to the next game. */
uint32_t ps_play_next_game(const ps_play *play, size_t *at);

#endif
