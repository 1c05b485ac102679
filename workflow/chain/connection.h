/* The node that the settings name, and where a command gets its chain state from. */
#ifndef PS_WORKFLOW_CHAIN_CONNECTION_H
#define PS_WORKFLOW_CHAIN_CONNECTION_H

#include "cli/run.h"
#include "engine/vault/epoch_status.h"

bool ps_has_node(const ps_run_state *run);
ps_rpc_options ps_rpc_options_for(const ps_settings *settings, ps_setting url, const char *name);
/* Fills `run->node`, once. The ABI is loaded if it is set. */
ps_status ps_connect(ps_run_state *run, ps_error *error);
ps_status ps_load_abi(ps_run_state *run, ps_error *error);
/* chain.operator, else the contract's operator(). */
ps_status ps_find_operator(ps_run_state *run, ps_address *address, ps_error *error);

/* Each replaces an initialised chain state, and stores nothing. */

/* From --state, else as stored. Its origin says whether there was any. */
ps_status ps_chain_state_offline(ps_run_state *run, ps_chain_state *chain, ps_error *error);
/* As stored, without the settlements, which take a while to read. */
ps_status ps_chain_state_vault_only(ps_run_state *run, ps_chain_state *chain, ps_error *error);
/* From the node. Raises the alarm where the books do not agree. */
ps_status ps_chain_state_online(ps_run_state *run, ps_chain_state *chain, ps_error *error);
/* From --state, else from the node if one is set, else as stored. */
ps_status ps_chain_state_latest(ps_run_state *run, ps_chain_state *chain, ps_error *error);
/* Fails for a chain state from nowhere. */
ps_status ps_chain_state_require(const ps_chain_state *chain, ps_error *error);

/* Stores a chain state, as a change of its own. */
ps_status ps_commit_chain_state(ps_run_state *run, ps_chain_state *chain, ps_error *error);
/* Both in turn. */
ps_status ps_sync_store(ps_run_state *run, ps_chain_state *chain, ps_error *error);
/* The part of ps_commit_chain_state under the lock, which also writes what has changed to the journal. */
ps_status ps_record_chain_state(ps_run_state *run, const ps_chain_state *chain, ps_error *error);

/* Says loudly that `reserved` is not what the settlements add up to, if so. */
void ps_check_reconciled(ps_run_state *run, const ps_chain_state *chain);
void ps_alarm_other_figures(ps_run_state *run, const ps_epoch_status *epoch_status);

#endif
