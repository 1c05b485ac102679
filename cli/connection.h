/* The node that the settings name, and where a command gets its view of the chain from. */
#ifndef PS_CLI_CONNECTION_H
#define PS_CLI_CONNECTION_H

#include "cli/run.h"
#include "store/records/books.h"

bool ps_has_node(const ps_run_state *run);
ps_rpc_options ps_rpc_options_for(const ps_settings *settings, ps_setting url, const char *name);
/* Fills `run->node`, once. The ABI is loaded if it is set. */
ps_status ps_connect(ps_run_state *run, ps_error *error);
ps_status ps_load_abi(ps_run_state *run, ps_error *error);
/* chain.operator, else the contract's operator(). */
ps_status ps_find_operator(ps_run_state *run, ps_address *address, ps_error *error);

/* Each replaces an initialised view, and stores nothing. */

/* From --state, else as stored. Its origin says whether there was any. */
ps_status ps_view_offline(ps_run_state *run, ps_view *view, ps_error *error);
/* As stored, without the settlements, which take a while to read. */
ps_status ps_view_vault_only(ps_run_state *run, ps_view *view, ps_error *error);
/* From the node. Raises the alarm where the books do not agree. */
ps_status ps_view_online(ps_run_state *run, ps_view *view, ps_error *error);
/* From --state, else from the node if one is set, else as stored. */
ps_status ps_view_latest(ps_run_state *run, ps_view *view, ps_error *error);
/* Fails for a view from nowhere. */
ps_status ps_view_require(const ps_view *view, ps_error *error);

/* Stores a view, as a change of its own. */
ps_status ps_commit_view(ps_run_state *run, ps_view *view, ps_error *error);
/* Both in turn. */
ps_status ps_sync_store(ps_run_state *run, ps_view *view, ps_error *error);
/* The part of ps_commit_view under the lock, which also writes what has changed to the journal. */
ps_status ps_record_view(ps_run_state *run, const ps_view *view, ps_error *error);

/* Says loudly that `reserved` is not what the settlements add up to, if so. */
void ps_check_reconciled(ps_run_state *run, const ps_view *view);
void ps_alarm_other_figures(ps_run_state *run, const ps_book *book);

#endif
