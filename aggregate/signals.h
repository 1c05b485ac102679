/* What looks farmed in an epoch's play. These are hints for the operator, and never change a weight. */
#ifndef PS_AGGREGATE_SIGNALS_H
#define PS_AGGREGATE_SIGNALS_H

#include "aggregate/merge.h"

typedef enum {
    PS_NEVER_STOPS,
    PS_SAME_MINUTES,
    PS_CAPTIVE_GAME,
    PS_NEWCOMER_GAME,
    PS_DEVOTED_GAME
} ps_signal_kind;

/* Some players who gave one signal together. */
typedef struct {
    ps_signal_kind kind;
    uint32_t game;      /* The first that they played. */
    uint32_t minutes;   /* Of one of them. */
    ps_player *players; /* Their bytes are the blocks'. */
    size_t count;
    uint32_t part_bps; /* For the last two kinds: of the game's points, and the same in other games. */
    uint32_t usual_bps;
} ps_signal;

/* Starts zeroed. */
typedef struct {
    ps_signal *items;
    size_t count;
} ps_signals;

/* The first three kinds, which need only minutes. */
void ps_find_signals(ps_blocks *blocks, uint64_t seed, ps_signals *signals);
void ps_signals_free(ps_signals *signals);

#endif
