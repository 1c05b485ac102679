/* A plan: one epoch's settlement, with all that is needed to write its bundle again. */
#ifndef PS_ENGINE_PLAN_H
#define PS_ENGINE_PLAN_H

#include "engine/call.h"
#include "engine/ledger.h"
#include "engine/ranking.h"

/* What the operator asks for. Borrows everything. */
typedef struct {
    uint32_t epoch;
    int64_t genesis;
    const ps_rule *rule;
    const ps_payout *payout;
    mpz_srcptr amount_wei;    /* --amount, or NULL. */
    const ps_ranking *scores; /* --weights, or NULL. */
    uint32_t sharing;         /* How many epochs, this one among them, share what is free. */
} ps_request;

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

/* Refuses an epoch that the contract would not take in this state, whatever the figures. */
ps_status ps_plan_check_epoch(const ps_vault *vault, int64_t genesis, uint32_t epoch, ps_error *error);
/* Refuses an amount above what is free. */
ps_status ps_plan_check_amount(const mpz_t amount_wei, const ps_ledger *ledger, ps_error *error);
/* Refuses a request that differs from the one that the plan was frozen for, naming each difference. */
ps_status ps_plan_check_request(const ps_plan *frozen, const ps_request *request, ps_error *error);

/* Fills an initialised plan. `tally` is ignored where the request has scores. `replaced` is the plan that
 * this one replaces, or NULL. Fails with PS_REFUSED, PS_NOTHING, or PS_BAD_INPUT for an unregistered score.
 */
ps_status ps_plan_make(ps_plan *plan, const ps_request *request, const ps_vault *vault,
                       const mpz_t promised_wei, const ps_tally *tally, const ps_plan *replaced,
                       ps_error *error);

/* The request that a plan was made for. It borrows from the plan. */
ps_request ps_plan_request(const ps_plan *plan);

/* Whether a tally gives the players and points that the plan was made from. */
bool ps_plan_rests_on(const ps_plan *plan, const ps_tally *tally);

/* Works out the total weight, shares and dust from the ranking and the amount. */
ps_status ps_plan_divide(ps_plan *plan, ps_error *error);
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
