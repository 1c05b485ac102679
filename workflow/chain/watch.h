#ifndef PLAYSHARE_WORKFLOW_CHAIN_WATCH_H
#define PLAYSHARE_WORKFLOW_CHAIN_WATCH_H

#include "base/error.h"
#include "engine/vault/chain_state.h"
#include "workflow/session.h"

/* Notices what a sync alone would pass over: a settlement that is not this store's, and a head that has
 * stopped. */

typedef struct {
    bool has_plan;
    bool newly_differs;   /* Its figures are not the plan's, and that was not known. */
    bool since_last_sync; /* It was settled after the last state that the store has. */
    bool has_signer;
    bool recovering; /* This is the first sync of a restored backup, which may have missed its own
                        settlements. */
} ps_settlement_facts;

/* This decides from facts alone. */
bool ps_is_foreign(const ps_settlement_facts *facts);

/* Raises an alarm for each foreign settlement that `chain` has over `old`, and notes its head. Needs the
 * lock. */
ps_status ps_watch_chain(ps_session *session, const ps_chain_state *old, const ps_chain_state *chain,
                         ps_error *error);

/* From now on, a settlement without a plan is foreign. Needs the lock. */
ps_status ps_note_signer(ps_session *session, ps_error *error);

/* The same for a store's first night. What the operator has pending then may be a lost store's, and is
 * excused. */
ps_status ps_start_watch(ps_session *session, const ps_chain_state *chain, ps_error *error);

/* PS_LATER if the node has shown no new block for chain.max_lag_seconds. */
ps_status ps_check_head_moves(ps_session *session, ps_error *error);

/* What an alarm means, and what to do about it. */
ps_phrase ps_alarm_text(int64_t genesis, uint32_t epoch);

/* Ends an epoch's alarm, as a change of its own. */
ps_status ps_acknowledge(ps_session *session, uint32_t epoch, bool dry_run, ps_error *error);

#endif
