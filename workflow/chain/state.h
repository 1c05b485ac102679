/* Where a command gets its chain state from, and how that is stored. */
#ifndef PS_WORKFLOW_CHAIN_STATE_H
#define PS_WORKFLOW_CHAIN_STATE_H

#include "engine/vault/chain_state.h"
#include "workflow/session.h"

/* Each replaces an initialised chain state, and stores nothing. */

/* From the state file, else as stored. Its origin says whether there was any. */
ps_status ps_chain_state_offline(ps_session *session, ps_chain_state *chain, ps_error *error);
/* As stored, without the settlements, which take a while to read. */
ps_status ps_chain_state_vault_only(ps_session *session, ps_chain_state *chain, ps_error *error);
/* From the node. Warns where the books do not agree. After a failure, `chain` is as it was. */
ps_status ps_chain_state_online(ps_session *session, ps_chain_state *chain, ps_error *error);
/* From the state file, else from the node if one is set, else as stored. */
ps_status ps_chain_state_latest(ps_session *session, ps_chain_state *chain, ps_error *error);
/* Whether that state exists already. A node or a pipe may yet tell of a later moment than now. */
bool ps_chain_state_is_at_hand(const ps_session *session);
/* Fails for a chain state from nowhere. */
ps_status ps_chain_state_require(const ps_chain_state *chain, ps_error *error);

/* Stores a chain state, as a change of its own. */
ps_status ps_commit_chain_state(ps_session *session, ps_chain_state *chain, ps_error *error);
/* Both in turn. */
ps_status ps_sync_store(ps_session *session, ps_chain_state *chain, ps_error *error);
/* The part of ps_commit_chain_state under the lock, which also writes what has changed to the journal. */
ps_status ps_record_chain_state(ps_session *session, const ps_chain_state *chain, ps_error *error);

/* Says loudly that `reserved` is not what the settlements add up to, if so. */
void ps_check_reconciled(ps_session *session, const ps_chain_state *chain);

#endif
