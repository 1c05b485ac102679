#include "base/files.h"
#include "cli/commands.h"
#include "cli/render/summary.h"
#include "engine/vault/vault_json.h"
#include "workflow/chain/state.h"

static ps_status export_state(ps_run_state *run, const ps_vault *vault, ps_error *error) {
    const char *path = ps_option_or(run, PS_OPT_EXPORT, "");
    ps_buffer text = {0};
    ps_json_add(&text, ps_vault_to_json(vault), true);
    ps_status status = ps_file_replace(path, ps_buffer_slice(&text), error);
    ps_buffer_free(&text);
    return status;
}

static ps_status sync_and_tell(ps_run_state *run, ps_chain_state *chain, ps_error *error) {
    PS_TRY(ps_open_store(run, true, error));
    PS_TRY(ps_chain_state_online(&run->session, chain, error));
    if (ps_given(run, PS_OPT_EXPORT))
        PS_TRY(export_state(run, &chain->vault, error));
    PS_TRY(ps_commit_chain_state(&run->session, chain, error));
    PS_TRY(ps_summarise_vault(run, chain, error));
    uint64_t requests = ps_rpc_request_count(run->session.node.rpc);
    ps_say(run, "\nSynced %s in %s, %s Multicall3.\n",
           ps_counted(chain->settlement_count, "settled epoch").text, ps_counted(requests, "request").text,
           run->session.node.has_multicall ? "with" : "without");
    ps_json_set(run->json, "requests", ps_json_count(requests));
    ps_json_set(run->json, "settled_epochs", ps_json_count(chain->settlement_count));
    return PS_OK;
}

ps_status ps_command_sync(ps_run_state *run, ps_error *error) {
    return ps_with_chain_state(run, sync_and_tell, error);
}
