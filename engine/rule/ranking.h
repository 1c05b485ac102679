/* Steps 5 to 7 of the rule: from scores to the weights that go on chain. */
#ifndef PS_ENGINE_RULE_RANKING_H
#define PS_ENGINE_RULE_RANKING_H

#include "engine/rule/tally.h"

typedef struct {
    uint32_t id;
    ps_game_tally tally; /* Zero where the score is the operator's own. */
    ps_outcome outcome;  /* PS_COUNTED for a game that is paid. */
    uint32_t rank;       /* From 1, among the games that reached step 6; else 0. */
    mpz_t score;
    mpz_t weight;
    mpz_t share_wei;
} ps_ranked_game;

/* Starts zeroed. */
typedef struct {
    ps_ranked_game *games; /* By rising id. */
    size_t count;
    bool cap_unmet; /* No cap satisfies max_share_bps, so all weights are equal. */
} ps_ranking;

/* Appends a game with a score of 0. The pointer is good until the next call. */
ps_ranked_game *ps_ranking_add(ps_ranking *ranking, uint32_t id);
/* NULL if the game has no line. */
const ps_ranked_game *ps_ranking_find(const ps_ranking *ranking, uint32_t id);
/* The games with a rank, best first. The caller frees the list. */
const ps_ranked_game **ps_ranking_order(const ps_ranking *ranking, size_t *count);
void ps_ranking_codec(ps_codec *codec, void *ranking);
void ps_ranking_free(ps_ranking *ranking);

/* Both fill an empty ranking, with everything but the shares. `scores` holds the operator's own. */
void ps_rank_tally(ps_ranking *ranking, const ps_tally *tally, const ps_rule *rule, const ps_vault *vault);
void ps_rank_scores(ps_ranking *ranking, const ps_ranking *scores, const ps_rule *rule,
                    const ps_vault *vault);

/* Identifies the operator's scores by content. A zero counts as no line. */
ps_hash ps_scores_digest(const ps_ranking *scores);

#endif
