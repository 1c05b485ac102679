/* Makes a plan from a request, a vault and a tally, or says why there can be none. */
#ifndef PS_ENGINE_PLAN_PLANNER_H
#define PS_ENGINE_PLAN_PLANNER_H

#include "engine/plan/plan.h"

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

#endif
