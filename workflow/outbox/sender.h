/* Takes a frozen plan to the chain exactly once. The signed bytes are stored before anyone else sees them, so
 * any later run can find out what became of them. All of this needs the run's lock, and a chain state that
 * was just synced. */
#ifndef PS_WORKFLOW_OUTBOX_SENDER_H
#define PS_WORKFLOW_OUTBOX_SENDER_H

#include "cli/run.h"
#include "engine/rule/settings.h"

bool ps_has_signer(const ps_run_state *run);
/* Shuts out other runs that may send. PS_LATER at once if there is one. The lock lasts as long as the
 * process. */
ps_status ps_lock_run(ps_run_state *run, ps_error *error);

/* Succeeds once the chain shows the epoch settled with its plan. `rule` is the one that is set, for the
 * holds. */
ps_status ps_send_plan(ps_run_state *run, ps_chain_state *chain, uint32_t epoch, const ps_rule *rule,
                       ps_error *error);
/* Spends the nonce of the epoch's transaction on a harvest(), unless that transaction is mined first. For
 * PS_NO_EPOCH it sends a harvest() of its own, or follows the one that is under way. */
ps_status ps_send_harvest(ps_run_state *run, ps_chain_state *chain, uint32_t epoch, ps_error *error);

/* Turns a refusal into PS_LATER where it may only mean that the contract takes one settle() a day. */
ps_status ps_allow_for_daily_limit(const ps_chain_state *chain, ps_status status, ps_error *error);

#endif
