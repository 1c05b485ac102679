/* What the rule made of a player's time in one game, or of a whole game. */
#ifndef PS_ENGINE_RULE_OUTCOME_H
#define PS_ENGINE_RULE_OUTCOME_H

#include <stdbool.h>

/* The order is the order of the tests, and part of the store's format. */
typedef enum {
    PS_COUNTED,
    PS_UNREGISTERED,
    PS_HIDDEN,
    PS_EXCLUDED_GAME,
    PS_EXCLUDED_PLAYER,
    PS_NOT_ELIGIBLE,
    PS_SELF_PLAY,
    PS_TOO_SHORT,
    PS_PAIR_OUTCOMES,
    PS_NO_SCORE = PS_PAIR_OUTCOMES,
    PS_TOO_FEW_PLAYERS,
    PS_BELOW_CUT,
    PS_OUTCOMES
} ps_outcome;

/* "hidden", "too_short" and so on; empty for PS_COUNTED. */
const char *ps_outcome_name(ps_outcome outcome);

/* The step of the rule that gives it, from 1; 0 for PS_COUNTED. */
int ps_outcome_step(ps_outcome outcome);

/* Whether it drops all of a game's play, whoever played. */
static inline bool ps_outcome_is_of_game(ps_outcome outcome) {
    return outcome >= PS_UNREGISTERED && outcome <= PS_EXCLUDED_GAME;
}

#endif
