/* The table of games in a plan: each one's score, rank, weight and share. */
#ifndef PS_ENGINE_RULE_RANKING_H
#define PS_ENGINE_RULE_RANKING_H

#include "base/codec.h"
#include "base/keccak.h"
#include "engine/rule/outcome.h"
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
    bool cap_unmet;       /* No cap satisfies max_share_bps, so all weights are equal. */
    bool tells_newcomers; /* The tallies have them. */
    uint32_t history_epochs;
} ps_ranking;

/* Appends a game with a score of 0. The pointer is good until the next call. */
ps_ranked_game *ps_ranking_add(ps_ranking *ranking, uint32_t id);
/* NULL if the game has no line. */
const ps_ranked_game *ps_ranking_find(const ps_ranking *ranking, uint32_t id);
void ps_ranking_codec(ps_codec *codec, void *ranking);
/* What the fair rule adds to a ranking that has been through that. */
void ps_fair_ranking_codec(ps_codec *codec, ps_ranking *ranking);
void ps_ranking_free(ps_ranking *ranking);

/* Identifies the operator's scores by content. A zero counts as no line. */
ps_hash ps_scores_digest(const ps_ranking *scores);

#endif
