#include "workflow/chain/connection.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/memory.h"
#include "chain/state_file.h"
#include "chain/sync.h"
#include "engine/plan/amount.h"
#include "store/records/chain_state.h"

bool ps_has_node(const ps_run_state *run) {
    return ps_setting_given(&run->settings, PS_CHAIN_RPC) && !ps_given(run, PS_OPT_STATE);
}

ps_rpc_options ps_rpc_options_for(const ps_settings *settings, ps_setting url, const char *name) {
    return (ps_rpc_options){ps_setting_text(settings, url),
                            name,
                            (unsigned)ps_setting_number(settings, PS_CHAIN_TIMEOUT_SECONDS),
                            (unsigned)ps_setting_number(settings, PS_CHAIN_RETRIES),
                            (unsigned)ps_setting_number(settings, PS_CHAIN_BACKOFF_MS),
                            (unsigned)ps_setting_number(settings, PS_CHAIN_REQUESTS_PER_SECOND)};
}

ps_status ps_load_abi(ps_run_state *run, ps_error *error) {
    const char *names[PS_ABI_FIELDS], *settings[PS_ABI_FIELDS];
    if (run->node.abi.document || !ps_setting_given(&run->settings, PS_CHAIN_ABI))
        return PS_OK;
    for (ps_abi_field field = 0; field < PS_ABI_FIELDS; field++) {
        names[field] = ps_setting_text(&run->settings, PS_CHAIN_FIELD_CREATOR + field);
        settings[field] = ps_setting_specs[PS_CHAIN_FIELD_CREATOR + field].name;
    }
    return ps_abi_load(ps_setting_text(&run->settings, PS_CHAIN_ABI), names, settings, &run->node.abi, error);
}

ps_status ps_connect(ps_run_state *run, ps_error *error) {
    ps_node *node = &run->node;
    if (node->rpc)
        return PS_OK;
    if (!ps_setting_given(&run->settings, PS_CHAIN_RPC))
        return ps_fail(error, PS_USAGE,
                       "this needs a node. Set chain.rpc, or PLAYSHARE_CHAIN_RPC in the environment");
    if (!ps_setting_address(&run->settings, PS_CHAIN_CONTRACT, &node->contract))
        return ps_fail(error, PS_USAGE, "set chain.contract to the address of Sandbox.sol");
    ps_setting_address(&run->settings, PS_CHAIN_MULTICALL, &node->multicall);
    node->chain_id = ps_setting_number(&run->settings, PS_CHAIN_ID);
    PS_TRY(ps_load_abi(run, error));
    return ps_rpc_open(ps_rpc_options_for(&run->settings, PS_CHAIN_RPC, "the node"), &node->rpc, error);
}

ps_status ps_find_operator(ps_run_state *run, ps_address *address, ps_error *error) {
    if (ps_setting_address(&run->settings, PS_CHAIN_OPERATOR, address))
        return PS_OK;
    if (!run->node.abi.has_operator)
        return ps_fail(error, PS_USAGE,
                       "set chain.operator to the address that calls settle(): the ABI has no operator()");
    return ps_node_operator(&run->node, address, error);
}

static ps_status check_against_settings(const ps_run_state *run, const ps_chain_state *chain,
                                        ps_error *error) {
    const ps_settings *settings = &run->settings;
    const char *whose = chain->origin == PS_FROM_FILE ? "the state file" : "the store";
    ps_address contract;
    if (chain->origin == PS_FROM_NOWHERE)
        return PS_OK;
    if ((ps_setting_given(settings, PS_CHAIN_ID) || run->node.rpc) &&
        ps_setting_number(settings, PS_CHAIN_ID) != chain->vault.chain_id)
        return ps_fail(error, PS_REFUSED,
                       "%s belongs to chain %" PRIu64 ", but chain.id is %s. Mend one of them", whose,
                       chain->vault.chain_id, ps_setting_text(settings, PS_CHAIN_ID));
    if (ps_setting_address(settings, PS_CHAIN_CONTRACT, &contract) &&
        !ps_address_equal(contract, chain->vault.contract))
        return ps_fail(error, PS_REFUSED,
                       "%s belongs to contract %s, but chain.contract is %s. Mend one of them", whose,
                       ps_address_text(chain->vault.contract).text, ps_address_text(contract).text);
    return PS_OK;
}

ps_status ps_chain_state_offline(ps_run_state *run, ps_chain_state *chain, ps_error *error) {
    PS_TRY(ps_store_chain_state(run->store, chain, error));
    if (ps_given(run, PS_OPT_STATE)) {
        ps_vault_free(&chain->vault);
        ps_vault_init(&chain->vault);
        chain->origin = PS_FROM_FILE;
        PS_TRY(ps_state_file_read(ps_option_or(run, PS_OPT_STATE, ""), &chain->vault, error));
        PS_TRY(ps_store_align_chain_state(run->store, chain, error));
    }
    return check_against_settings(run, chain, error);
}

ps_status ps_chain_state_vault_only(ps_run_state *run, ps_chain_state *chain, ps_error *error) {
    chain->origin = ps_store_has_vault(run->store) ? PS_FROM_STORE : PS_FROM_NOWHERE;
    PS_TRY(ps_store_vault(run->store, &chain->vault, error));
    return check_against_settings(run, chain, error);
}

void ps_check_reconciled(ps_run_state *run, const ps_chain_state *chain) {
    const ps_sync_point *point = &chain->point;
    if (mpz_cmp(point->owed_wei, point->reserved_wei) == 0)
        return;
    mpz_t difference;
    mpz_init(difference);
    mpz_sub(difference, point->reserved_wei, point->owed_wei);
    ps_alarm(run,
             "the books do not agree: reserved is %s wei, but unclaimed shares and dust come to %s wei, a "
             "difference of %s wei",
             ps_big_text(point->reserved_wei).text, ps_big_text(point->owed_wei).text,
             ps_big_text(difference).text);
    mpz_clear(difference);
}

void ps_alarm_other_figures(ps_run_state *run, const ps_epoch_status *epoch_status) {
    ps_alarm(run,
             "%s was SETTLED WITH OTHER FIGURES than its plan: %s ETH to %s, where the plan has %s ETH to "
             "%s. The chain's figures count",
             ps_epoch_name(run, epoch_status->planned.epoch).text,
             ps_eth_text(epoch_status->settled->call.amount_wei).text,
             ps_counted(epoch_status->settled->call.count, "game").text,
             ps_eth_text(epoch_status->planned.amount_wei).text,
             ps_counted(epoch_status->planned.count, "game").text);
}

ps_status ps_chain_state_online(ps_run_state *run, ps_chain_state *chain, ps_error *error) {
    PS_TRY(ps_connect(run, error));
    if (!run->node.abi.document)
        return ps_fail(
            error, PS_USAGE,
            "set chain.abi to the contract's ABI file: the layout of its structs is not published");
    PS_TRY(ps_chain_state_offline(run, chain, error));
    size_t epoch_count, plan_count = 0;
    uint32_t *epochs = ps_store_known_epochs(run->store, &chain->vault, &epoch_count), asked;
    if (ps_epoch_parse(run->genesis, ps_option_or(run, PS_OPT_EPOCH, ""), &asked))
        *PS_APPEND(epochs, epoch_count) = asked;
    ps_call *plans = NULL;
    ps_status status = PS_OK;
    for (ps_key key = {.kind = PS_RECORD_PLAN}; status == PS_OK && ps_store_seek(run->store, &key);
         key.major++) {
        ps_call *plan = PS_APPEND(plans, plan_count);
        ps_call_init(plan);
        status = ps_store_call(run->store, (uint32_t)key.major, plan, error);
    }
    if (status == PS_OK)
        status = ps_sync(&run->node, run->genesis,
                         &(ps_hints){epochs, epoch_count, plans, plan_count, ps_given(run, PS_OPT_FULL)},
                         chain, error);
    if (status == PS_OK)
        ps_check_reconciled(run, chain);
    while (plan_count > 0)
        ps_call_free(&plans[--plan_count]);
    free(plans);
    free(epochs);
    return status;
}

ps_status ps_chain_state_latest(ps_run_state *run, ps_chain_state *chain, ps_error *error) {
    return (ps_has_node(run) ? ps_chain_state_online : ps_chain_state_offline)(run, chain, error);
}

ps_status ps_chain_state_require(const ps_chain_state *chain, ps_error *error) {
    return chain->origin == PS_FROM_NOWHERE
               ? ps_fail(error, PS_USAGE,
                         "the vault's state is not known. Give --state FILE, or set chain.rpc and run sync")
               : PS_OK;
}

static ps_status record_change(ps_run_state *run, const ps_chain_state *old, const ps_chain_state *chain,
                               uint32_t epoch, ps_error *error) {
    ps_epoch_status before, after;
    ps_epoch_status_init(&before);
    ps_epoch_status_init(&after);
    ps_status status = ps_store_epoch_status(run->store, old, epoch, &before, error);
    if (status == PS_OK)
        status = ps_store_epoch_status(run->store, chain, epoch, &after, error);
    bool dropped = before.stage >= PS_STAGE_SETTLED && after.stage < PS_STAGE_SETTLED,
         differs = after.differs && !before.differs;
    if (status == PS_OK && differs)
        ps_alarm_other_figures(run, &after);
    if (status == PS_OK && dropped)
        ps_alarm(run, "the chain no longer shows %s as settled, so it is %s again",
                 ps_epoch_name(run, epoch).text, ps_stage_name(after.stage));
    if (status == PS_OK && (after.stage != before.stage || differs))
        status = ps_journal(run, epoch, dropped ? "dropped" : ps_stage_name(after.stage), error,
                            "as of block %" PRIu64 "%s", chain->vault.block,
                            after.differs ? ", with other figures than the plan" : "");
    ps_epoch_status_free(&before);
    ps_epoch_status_free(&after);
    return status;
}

ps_status ps_record_chain_state(ps_run_state *run, const ps_chain_state *chain, ps_error *error) {
    ps_chain_state old;
    ps_chain_state_init(&old);
    ps_status status = ps_store_chain_state(run->store, &old, error);
    for (ps_key key = {.kind = PS_RECORD_PLAN}; status == PS_OK && ps_store_seek(run->store, &key);
         key.major++)
        status = record_change(run, &old, chain, (uint32_t)key.major, error);
    ps_store_set_chain_state(run->store, chain);
    ps_chain_state_free(&old);
    return status;
}

ps_status ps_commit_chain_state(ps_run_state *run, ps_chain_state *chain, ps_error *error) {
    ps_status status = ps_store_lock(run->store, NULL, error);
    if (status == PS_OK)
        status = ps_store_align_chain_state(run->store, chain, error);
    if (status == PS_OK)
        status = ps_record_chain_state(run, chain, error);
    return ps_store_finish(run->store, status, error);
}

ps_status ps_sync_store(ps_run_state *run, ps_chain_state *chain, ps_error *error) {
    PS_TRY(ps_chain_state_online(run, chain, error));
    return ps_commit_chain_state(run, chain, error);
}
