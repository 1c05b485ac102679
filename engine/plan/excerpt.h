/* A few games' part in a stored call or settlement. Reading one passes over the other games without building
 * them, which is what lets a builder's question go through a year of epochs at once. */
#ifndef PS_ENGINE_PLAN_EXCERPT_H
#define PS_ENGINE_PLAN_EXCERPT_H

#include "engine/plan/call.h"

/* Set the games, and initialise the call and the total. */
typedef struct {
    const uint32_t *games; /* Rising. */
    size_t game_count;
    ps_call call; /* With those games alone. */
    mpz_t total_weight;
    bool *claimed; /* NULL for a call. The caller frees it. */
    int64_t settled_at;
    int64_t swept_at;
} ps_excerpt;

/* Only reads: what ps_call_codec or ps_settlement_codec wrote. */
void ps_excerpt_codec(ps_codec *codec, void *excerpt);

#endif
