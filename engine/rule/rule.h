/* The rule that turns minutes into weights, step by step. docs/rule.md says the same in words. A pair is one
 * player's time in one game. */
#ifndef PS_ENGINE_RULE_RULE_H
#define PS_ENGINE_RULE_RULE_H

#include "engine/minutes/play.h"
#include "engine/rule/ranking.h"
#include "engine/rule/settings.h"
#include "engine/rule/standings.h"
#include "engine/vault/vault.h"

typedef struct {
    uint32_t game;
    uint16_t minutes;
    uint16_t outcome; /* A ps_outcome, from steps 1 and 2. */
    uint32_t shared;  /* Its minutes as points, once they are shared with the player's other games. */
    uint8_t standing; /* The player's, as in ps_standings. */
    uint8_t player;   /* Their number in the batch. */
    uint64_t points;  /* After step 4. */
} ps_pair;

_Static_assert(PS_PLAY_BATCH <= UINT8_MAX + 1, "a byte numbers the players of a batch");

/* The pairs of a batch, by player and then by rising game. */
typedef struct {
    ps_pair *pairs;
    size_t starts[PS_PLAY_BATCH + 1]; /* Of each player's, and then their end. */
} ps_judged;

/* Steps 1 and 2. The first two give PS_COUNTED, or why no pair of that game or player counts. */
ps_outcome ps_game_outcome(const ps_rule *rule, const ps_vault *vault, uint32_t id);
ps_outcome ps_player_outcome(const ps_rule *rule, ps_player player);
ps_outcome ps_pair_outcome(const ps_rule *rule, ps_outcome of_game, ps_outcome of_player, bool by_creator,
                           uint32_t minutes);

/* Steps 3 and 4, for all pairs of a batch's players. The first needs to know when they played. */
void ps_rule_share_minutes(const ps_rule *rule, const ps_plays *plays, ps_judged *judged);
void ps_rule_score_players(const ps_rule *rule, ps_pair *pairs, size_t count);

uint64_t ps_points_over_cap(const ps_rule *rule, const ps_pair *pair);

/* Step 4a. */
bool ps_is_proven(const ps_rule *rule, ps_player player, uint32_t days_seen);

/* Step 4b, over all games. */
typedef enum {
    PS_NEWCOMERS_UNLIMITED,
    PS_NEWCOMERS_LIMITED,
    PS_NOBODY_PROVEN,
    PS_TOO_LITTLE_HISTORY
} ps_newcomer_step;

typedef struct {
    ps_newcomer_step step;
    uint64_t proven_points;
    uint64_t newcomer_points;
    uint64_t allowed_points; /* Of those. */
    uint64_t removed_points;
} ps_newcomers;

ps_newcomers ps_find_newcomers(const ps_ranking *ranking, const ps_rule *rule);

/* What steps 3 and 4 did to the counted pairs of a tally, in points. */
typedef struct {
    uint64_t bonus;
    uint64_t over_budget;
} ps_adjustments;

ps_adjustments ps_rule_adjustments(const ps_rule *rule, const ps_game_tally *tally);

/* Steps 4b to 7. Both fill an empty ranking, with everything but the shares. `scores` holds the operator's
 * own. */
void ps_rank_tally(ps_ranking *ranking, const ps_tally *tally, const ps_rule *rule, const ps_vault *vault);
void ps_rank_scores(ps_ranking *ranking, const ps_ranking *scores, const ps_rule *rule,
                    const ps_vault *vault);
/* The games that reached step 6, best first. The caller frees the list. */
const ps_ranked_game **ps_ranking_order(const ps_ranking *ranking, size_t *count);
/* The points that a game would need in order to pass another in that order. */
void ps_points_to_pass(mpz_t points, const ps_ranked_game *game, const ps_ranked_game *other);

#endif
