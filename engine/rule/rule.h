/* The rule that turns minutes into weights, step by step. docs/rule.md says the same in words. A pair is one
 * player's time in one game. */
#ifndef PS_ENGINE_RULE_RULE_H
#define PS_ENGINE_RULE_RULE_H

#include "engine/rule/ranking.h"
#include "engine/rule/settings.h"
#include "engine/vault/vault.h"

typedef struct {
    uint32_t game;
    uint16_t minutes;
    uint16_t outcome;          /* A ps_outcome, from steps 1 and 2. */
    uint32_t minutes_over_cap; /* This and the points come from steps 3 and 4. */
    uint64_t points;
} ps_pair;

/* Steps 1 and 2. The first two give PS_COUNTED, or why no pair of that game or player counts. */
ps_outcome ps_game_outcome(const ps_rule *rule, const ps_vault *vault, uint32_t id);
ps_outcome ps_player_outcome(const ps_rule *rule, ps_player player);
ps_outcome ps_pair_outcome(const ps_rule *rule, ps_outcome of_game, ps_outcome of_player, bool by_creator,
                           uint32_t minutes);

/* Steps 3 and 4, for all pairs of one player. */
void ps_rule_score_player(const ps_rule *rule, ps_pair *pairs, size_t count);

/* What those two steps did to the counted pairs of a tally, in points. */
typedef struct {
    uint64_t over_cap;
    uint64_t bonus;
    uint64_t over_budget;
} ps_adjustments;

ps_adjustments ps_rule_adjustments(const ps_rule *rule, const ps_game_tally *tally);

/* Steps 5 to 7. Both fill an empty ranking, with everything but the shares. `scores` holds the operator's
 * own. */
void ps_rank_tally(ps_ranking *ranking, const ps_tally *tally, const ps_rule *rule, const ps_vault *vault);
void ps_rank_scores(ps_ranking *ranking, const ps_ranking *scores, const ps_rule *rule,
                    const ps_vault *vault);
/* The games that reached step 6, best first. The caller frees the list. */
const ps_ranked_game **ps_ranking_order(const ps_ranking *ranking, size_t *count);
/* The points that a game would need in order to pass another in that order. */
void ps_points_to_pass(mpz_t points, const ps_ranked_game *game, const ps_ranked_game *other);

#endif
