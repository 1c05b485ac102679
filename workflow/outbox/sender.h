/* Takes a frozen plan to the chain exactly once. The signed bytes are stored before anyone else sees them, so
 * any later run can find out what became of them. All of this needs the run's lock, and a chain state that
 * was just synced. */
#ifndef PS_WORKFLOW_OUTBOX_SENDER_H
#define PS_WORKFLOW_OUTBOX_SENDER_H

#include "chain/signing/signer.h"
#include "engine/vault/chain_state.h"
#include "workflow/holds/verdict.h"
#include "workflow/outbox/next_step.h"
#include "workflow/session.h"

typedef struct {
    ps_signer signer;
    uint64_t wait_seconds;
    uint64_t stuck_seconds;
    const ps_hold_options *holds;
} ps_send_options;

/* Succeeds once the chain shows that the goal is reached. The epoch of PS_GOAL_HARVEST is PS_NO_EPOCH. */
ps_status ps_send(ps_session *session, ps_chain_state *chain, ps_send_goal goal, uint32_t epoch,
                  const ps_send_options *options, ps_error *error);

/* The same for a claimMany() that has been simulated, with its estimate. No other errand may be under way. A
 * revert on chain has PS_CAUSE_MINED_REVERT.
 */
ps_status ps_send_claim(ps_session *session, ps_chain_state *chain, ps_slice calldata, uint64_t gas,
                        const ps_send_options *options, ps_error *error);
/* Sees through the harvest or claim that an earlier run left, if any. */
ps_status ps_finish_errand(ps_session *session, ps_chain_state *chain, const ps_send_options *options,
                           ps_error *error);
/* Turns a refusal into PS_LATER where it may only mean that the contract takes one settle() a day. */
ps_status ps_allow_for_daily_limit(const ps_chain_state *chain, ps_status status, ps_error *error);

#endif
