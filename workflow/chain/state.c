#include "workflow/chain/state.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/memory.h"
#include "chain/state_file.h"
#include "chain/sync.h"
#include "store/records/chain_state.h"
#include "store/records/incidents.h"
#include "store/records/payments.h"
#include "workflow/chain/connection.h"
#include "workflow/chain/watch.h"

static ps_status check_against_settings(const ps_session *session, const ps_chain_state *chain,
                                        ps_error *error) {
    const ps_chain_options *options = &session->chain_options;
    const char *whose = chain->origin == PS_FROM_FILE ? "the state file" : "the store";

    if (chain->origin == PS_FROM_NOWHERE)
        return PS_OK;
    if ((options->chain_id_given || session->node.rpc) && options->chain_id != chain->vault.chain_id)
        return ps_fail(error, PS_REFUSED,
                       "%s belongs to chain %" PRIu64 ", but chain.id is %" PRIu64 ". Mend one of them",
                       whose, chain->vault.chain_id, options->chain_id);
    if (options->has_contract && !ps_address_equal(options->contract, chain->vault.contract))
        return ps_fail(error, PS_REFUSED,
                       "%s belongs to contract %s, but chain.contract is %s. Mend one of them", whose,
                       ps_address_text(chain->vault.contract).text, ps_address_text(options->contract).text);
    return PS_OK;
}

ps_status ps_chain_state_offline(ps_session *session, ps_chain_state *chain, ps_error *error) {
    PS_TRY(ps_store_chain_state(session->store, chain, error));
    if (*session->chain_options.state_path) {
        ps_vault_free(&chain->vault);
        ps_vault_init(&chain->vault);
        chain->origin = PS_FROM_FILE;
        PS_TRY(ps_state_file_read(session->chain_options.state_path, &chain->vault, error));
        PS_TRY(ps_store_align_chain_state(session->store, chain, error));
    }
    return check_against_settings(session, chain, error);
}

ps_status ps_chain_state_vault_only(ps_session *session, ps_chain_state *chain, ps_error *error) {
    chain->origin = ps_store_has_vault(session->store) ? PS_FROM_STORE : PS_FROM_NOWHERE;
    PS_TRY(ps_store_vault(session->store, &chain->vault, error));
    return check_against_settings(session, chain, error);
}

void ps_check_reconciled(ps_session *session, const ps_chain_state *chain) {
    if (mpz_cmp(chain->point.owed_wei, chain->point.reserved_wei) != 0)
        ps_tell(session, (ps_notice){PS_NOTICE_BOOKS_DISAGREE, PS_NO_EPOCH, .chain = chain});
}

static ps_status read_from_node(ps_session *session, ps_chain_state *chain, ps_error *error) {
    PS_TRY(ps_connect(session, error));
    if (!session->node.abi.document)
        return ps_fail(
            error, PS_USAGE,
            "set chain.abi to the contract's ABI file: the layout of its structs is not published");
    PS_TRY(ps_chain_state_offline(session, chain, error));
    size_t epoch_count, plan_count = 0;
    uint32_t *epochs = ps_store_known_epochs(session->store, &chain->vault, &epoch_count);
    if (session->chain_options.asked_epoch != PS_NO_EPOCH)
        *PS_APPEND(epochs, epoch_count) = session->chain_options.asked_epoch;
    ps_call *plans = NULL;
    ps_status status = PS_OK;
    for (ps_key key = {.kind = PS_RECORD_PLAN}; status == PS_OK && ps_store_seek(session->store, &key);
         key.major++) {
        ps_call *plan = PS_APPEND(plans, plan_count);
        ps_call_init(plan);
        status = ps_store_call(session->store, (uint32_t)key.major, plan, error);
    }
    if (status == PS_OK)
        status = ps_sync(&session->node, session->genesis,
                         &(ps_hints){epochs, epoch_count, plans, plan_count, session->chain_options.full},
                         chain, error);
    if (status == PS_OK)
        ps_check_reconciled(session, chain);
    while (plan_count > 0)
        ps_call_free(&plans[--plan_count]);
    free(plans);
    free(epochs);
    return status;
}

ps_status ps_chain_state_online(ps_session *session, ps_chain_state *chain, ps_error *error) {
    /* A night goes on after a sync has failed, and must not plan on half a view. */
    ps_chain_state fresh;
    ps_chain_state_init(&fresh);
    const ps_status status = read_from_node(session, &fresh, error);
    ps_chain_state_free(status == PS_OK ? chain : &fresh);
    if (status == PS_OK)
        *chain = fresh;
    return status;
}

ps_status ps_chain_state_latest(ps_session *session, ps_chain_state *chain, ps_error *error) {
    return (ps_has_node(session) ? ps_chain_state_online : ps_chain_state_offline)(session, chain, error);
}

bool ps_chain_state_is_at_hand(const ps_session *session) {
    const char *path = session->chain_options.state_path;
    struct stat info;
    return *path ? stat(path, &info) == 0 && S_ISREG(info.st_mode) : !ps_has_node(session);
}

ps_status ps_chain_state_require(const ps_chain_state *chain, ps_error *error) {
    return chain->origin == PS_FROM_NOWHERE
               ? ps_fail(error, PS_USAGE,
                         "the vault's state is not known. Give --state FILE, or set chain.rpc and run sync")
               : PS_OK;
}

static ps_status record_change(ps_session *session, const ps_chain_state *old, const ps_chain_state *chain,
                               uint32_t epoch, ps_error *error) {
    ps_epoch_status before, after;
    ps_status status;
    ps_epoch_status_init(&before);
    ps_epoch_status_init(&after);
    PS_CHECK(ps_store_epoch_status(session->store, old, epoch, &before, error));
    PS_CHECK(ps_store_epoch_status(session->store, chain, epoch, &after, error));
    const bool dropped = before.stage >= PS_STAGE_SETTLED && after.stage < PS_STAGE_SETTLED,
               differs = after.differs && !before.differs;
    if (differs)
        ps_tell(session, (ps_notice){PS_NOTICE_OTHER_FIGURES, epoch, .epoch_status = &after});
    if (dropped)
        ps_tell(session, (ps_notice){PS_NOTICE_SETTLEMENT_DROPPED, epoch, .epoch_status = &after});
    if (before.stage < PS_STAGE_SETTLED && after.stage >= PS_STAGE_SETTLED && !after.differs)
        PS_CHECK(ps_store_raise(session->store, PS_EVENT_SETTLED, epoch,
                                ps_phrase_of("%s is settled: %s ETH to %s.",
                                             ps_epoch_text(session->genesis, epoch).text,
                                             ps_eth_text(after.planned.amount_wei).text,
                                             ps_counted(after.planned.count, "game").text)
                                    .text,
                                error));
    if (after.stage != before.stage || differs)
        status = ps_journal(session, epoch, dropped ? "dropped" : ps_stage_name(after.stage), error,
                            "as of block %" PRIu64 "%s", chain->vault.block,
                            after.differs ? ", with other figures than the plan" : "");
done:
    ps_epoch_status_free(&before);
    ps_epoch_status_free(&after);
    return status;
}

ps_status ps_record_chain_state(ps_session *session, const ps_chain_state *chain, ps_error *error) {
    ps_chain_state old;
    ps_chain_state_init(&old);
    ps_status status = ps_store_chain_state(session->store, &old, error);
    for (ps_key key = {.kind = PS_RECORD_PLAN}; status == PS_OK && ps_store_seek(session->store, &key);
         key.major++)
        status = record_change(session, &old, chain, (uint32_t)key.major, error);
    if (status == PS_OK)
        status = ps_watch_chain(session, &old, chain, error);
    if (status == PS_OK)
        status = ps_store_note_payments(session->store, &old, chain, error);
    ps_store_set_chain_state(session->store, chain);
    ps_chain_state_free(&old);
    return status;
}

ps_status ps_commit_chain_state(ps_session *session, ps_chain_state *chain, ps_error *error) {
    ps_status status = ps_store_lock(session->store, NULL, error);
    if (status == PS_OK)
        status = ps_store_align_chain_state(session->store, chain, error);
    if (status == PS_OK)
        status = ps_record_chain_state(session, chain, error);
    return ps_store_finish(session->store, status, error);
}

ps_status ps_sync_store(ps_session *session, ps_chain_state *chain, ps_error *error) {
    PS_TRY(ps_chain_state_online(session, chain, error));
    return ps_commit_chain_state(session, chain, error);
}
