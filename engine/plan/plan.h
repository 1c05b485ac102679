/* A plan: one epoch's settlement, with all that is needed to write its bundle again. */
#ifndef PS_ENGINE_PLAN_PLAN_H
#define PS_ENGINE_PLAN_PLAN_H

#include "engine/plan/call.h"
#include "engine/plan/ledger.h"
#include "engine/rule/ranking.h"
#include "engine/rule/settings.h"

typedef struct {
    uint32_t epoch;
    bool amount_given;
    bool own_scores;
    int64_t genesis;
    ps_rule rule;
    ps_payout payout;
    ps_vault vault;
    mpz_t promised_wei; /* By the other plans, when this one was made. */
    mpz_t amount_wei;
    mpz_t total_weight;
    mpz_t dust_wei;
    ps_ranking ranking;
    uint64_t players;
    uint64_t minutes_by_hour[PS_EPOCH_HOURS];
} ps_plan;

void ps_plan_init(ps_plan *plan);
void ps_plan_free(ps_plan *plan);
void ps_plan_codec(ps_codec *codec, void *plan);

/* Whether a tally gives the players and points that the plan was made from. */
bool ps_plan_rests_on(const ps_plan *plan, const ps_tally *tally);

/* Ends the process unless the shares and dust add up, the amount is free, and the calldata decodes back. */
void ps_plan_assert(const ps_plan *plan);

/* Fills an initialised call. */
void ps_plan_call(const ps_plan *plan, ps_call *call);
void ps_plan_calldata(const ps_plan *plan, ps_buffer *calldata);
/* The Keccak-256 of the calldata. */
ps_hash ps_plan_hash(const ps_plan *plan);
size_t ps_plan_paid_count(const ps_plan *plan);
/* The initialised ledger as it stood when the plan was made, or as the settlement leaves it. */
void ps_plan_ledger(const ps_plan *plan, bool settled, ps_ledger *ledger);

#endif
