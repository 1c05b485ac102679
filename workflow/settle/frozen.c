#include "workflow/settle/frozen.h"

#include "output/bundle/bundle.h"
#include "store/records/chain_state.h"
#include "workflow/chain/state.h"

uint32_t ps_first_unsettled_plan(const ps_store *store, const ps_vault *vault) {
    for (ps_key key = {.kind = PS_RECORD_PLAN}; ps_store_seek(store, &key); key.major++)
        if (!ps_vault_is_settled(vault, (uint32_t)key.major))
            return (uint32_t)key.major;
    return PS_NO_EPOCH;
}

ps_status ps_check_changeable(ps_session *session, const ps_chain_state *chain, uint32_t epoch,
                              bool withdrawn, ps_error *error) {
    ps_phrase name = ps_epoch_text(session->genesis, epoch);
    if (ps_vault_is_settled(&chain->vault, epoch))
        return ps_fail(error, PS_REFUSED, "%s is already settled on chain, which cannot be undone",
                       name.text);
    ps_epoch_record epoch_record = {0};
    ps_status status = ps_store_epoch_record(session->store, epoch, &epoch_record, error);
    if (status == PS_OK && epoch_record.attempt_count > 0)
        status = ps_fail(error, PS_REFUSED,
                         "a transaction for %s may still be mined. Run submit --cancel --epoch %u first",
                         name.text, epoch);
    if (status == PS_OK && epoch_record.with_safe && !withdrawn)
        status = ps_fail(error, PS_REFUSED,
                         "the plan for %s went to a Safe, which may still execute it. Withdraw it there, "
                         "then add --withdrawn",
                         name.text);
    ps_epoch_record_free(&epoch_record);
    return status;
}

ps_status ps_discard(ps_session *session, ps_chain_state *chain, ps_discard_request request, ps_plan *plan,
                     ps_error *error) {
    const uint32_t epoch = request.epoch;
    if (!request.dry_run)
        PS_TRY(ps_store_lock(session->store, NULL, error));
    PS_TRY(ps_store_align_chain_state(session->store, chain, error));
    PS_TRY(ps_check_changeable(session, chain, epoch, request.withdrawn, error));
    if (ps_store_has_plan(session->store, epoch))
        PS_TRY(ps_store_plan(session->store, epoch, plan, error));
    if (request.dry_run)
        return PS_OK;
    /* The bundle goes first: a plan without one can write it again, but calldata without a plan is a danger.
     */
    if (ps_store_has_plan(session->store, epoch))
        PS_TRY(ps_bundle_remove(request.out, epoch, error));
    PS_TRY(ps_record_chain_state(session, chain, error));
    PS_TRY(ps_store_discard(session->store, epoch, error));
    PS_TRY(
        ps_journal(session, epoch, "discarded", error, "%s ETH freed", ps_eth_text(plan->amount_wei).text));
    return ps_store_commit(session->store, error);
}
