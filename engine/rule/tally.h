/* Steps 1 to 4 of the rule: from each player's minutes to each game's points, with an account of what
 * every step took away. */
#ifndef PS_ENGINE_RULE_TALLY_H
#define PS_ENGINE_RULE_TALLY_H

#include "aggregate/merge.h"
#include "base/calendar.h"
#include "engine/rule/settings.h"
#include "engine/vault/vault.h"

/* What became of a pair or a game. The order is the order of the tests, and part of the store's format. */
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

typedef struct {
    uint64_t pairs[PS_PAIR_OUTCOMES];
    uint64_t minutes[PS_PAIR_OUTCOMES];
    uint64_t minutes_over_cap; /* Of the counted pairs. */
    uint64_t points;
} ps_game_tally;

uint64_t ps_tally_players(const ps_game_tally *tally);
uint64_t ps_tally_minutes(const ps_game_tally *tally);
/* What the counted pairs would score without the budget. */
uint64_t ps_tally_full_points(const ps_game_tally *tally, const ps_rule *rule);
void ps_tally_add(ps_game_tally *sum, const ps_game_tally *part);

typedef struct {
    uint32_t id;
    ps_game_tally tally;
} ps_tallied_game;

typedef struct {
    ps_tallied_game *games; /* Every game that was played, by rising id. */
    size_t game_count;
    uint64_t players;
    uint64_t minutes_by_hour[PS_EPOCH_HOURS];
} ps_tally;

/* One game of one player, as steps 1 and 2 left it. */
typedef struct {
    uint32_t game;
    uint16_t minutes;
    uint16_t outcome;
} ps_pair;

/* Sees each player's pairs, by rising game, on the threads of ps_merge_visit. */
typedef struct {
    void (*visit)(void *context, const ps_play *play, const ps_pair *pairs, size_t count);
    void *context;
} ps_pair_observer;

/* PS_COUNTED, or why none of the game's play counts. */
ps_outcome ps_game_outcome(const ps_rule *rule, const ps_vault *vault, uint32_t id);

/* Tallies one epoch's blocks. `observer` may be NULL. Free `tally->games`. */
void ps_tally_epoch(ps_blocks *blocks, uint64_t seed, const ps_rule *rule, const ps_vault *vault,
                    const ps_pair_observer *observer, ps_tally *tally);

/* The same, one player at a time, for pairs that were judged before. */
typedef struct ps_counter ps_counter;
ps_counter *ps_counter_create(const ps_rule *rule, const ps_vault *vault);
void ps_counter_add(ps_counter *counter, const ps_pair *pairs, size_t count);
/* Frees the counter. */
void ps_counter_finish(ps_counter *counter, ps_tally *tally);

#endif
