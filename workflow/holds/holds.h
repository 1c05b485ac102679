/* Judges the plans in the store, and records their approvals. */
#ifndef PS_WORKFLOW_HOLDS_HOLDS_H
#define PS_WORKFLOW_HOLDS_HOLDS_H

#include "engine/plan/plan.h"
#include "engine/vault/epoch_record.h"
#include "store/store.h"
#include "workflow/holds/verdict.h"
#include "workflow/session.h"

/* Gathers the facts for ps_judge. Free the verdict's holds, even after a failure. */
ps_status ps_judge_stored(ps_store *store, const ps_vault *vault, const ps_plan *plan,
                          const ps_hold_options *options, ps_verdict *verdict, ps_error *error);

/* The message of a failure for PS_CAUSE_HELD starts so. */
#define PS_HELD_LEAD "the plan is held: "

/* Fails so, with PS_LATER, the reasons and the remedy, if the epoch's plan is held. */
ps_status ps_check_not_held(ps_store *store, const ps_vault *vault, uint32_t epoch,
                            const ps_hold_options *options, ps_error *error);

/* Stores it as a change of its own, unless the plan has changed since it was looked at. */
ps_status ps_record_approval(ps_session *session, uint32_t epoch, const ps_approval *approval,
                             const char *approver, ps_error *error);

#endif
