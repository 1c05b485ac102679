/* Finds a plan that is frozen already, and lets go of one. */
#ifndef PS_WORKFLOW_SETTLE_FROZEN_H
#define PS_WORKFLOW_SETTLE_FROZEN_H

#include "engine/plan/plan.h"
#include "workflow/session.h"

/* The earliest epoch with a plan that the vault does not show as settled, or PS_NO_EPOCH. */
uint32_t ps_first_unsettled_plan(const ps_store *store, const ps_vault *vault);

/* Refuses to let go of an epoch's plan while the chain has it, or may yet get it. */
ps_status ps_check_changeable(ps_session *session, const ps_chain_state *chain, uint32_t epoch,
                              bool withdrawn, ps_error *error);

typedef struct {
    uint32_t epoch;
    const char *out;
    bool withdrawn;
    bool dry_run;
} ps_discard_request;

/* Removes the epoch's plan and bundle, if there are any, and marks it skipped. `plan` is initialised, and
 * gets what was removed. */
ps_status ps_discard(ps_session *session, ps_chain_state *chain, ps_discard_request request, ps_plan *plan,
                     ps_error *error);

#endif
