#include "store/integrity.h"

#include <stdlib.h>

#include "engine/plan/amount.h"
#include "store/records/generations.h"
#include "store/records/lists.h"
#include "store/records/tally.h"

static ps_status check_blocks(ps_store *store, uint32_t epoch, ps_checked *checked, ps_error *error) {
    ps_staged play = {.seed = ps_store_seed(store)};
    ps_status status = ps_store_blocks(store, epoch, PS_ALL_GENERATIONS, &play.blocks, error);
    if (status == PS_OK)
        status = ps_store_sources(store, epoch, &play.sources, error);
    if (status == PS_OK && !ps_staged_is_sound(&play))
        status =
            ps_store_damaged(store, "has a malformed block", (ps_key){PS_RECORD_GENERATION, epoch, 0}, error);
    checked->blocks += play.blocks.count;
    ps_staged_free(&play);
    return status;
}

static ps_status recount(ps_store *store, const ps_plan *plan, uint64_t pinned_below, ps_error *error) {
    ps_tally tally = {0};
    ps_status status = ps_store_tally(store, plan->epoch, pinned_below, NULL, &plan->rule, &plan->vault, NULL,
                                      &tally, error);
    if (status == PS_OK && !ps_plan_rests_on(plan, &tally))
        status = ps_store_damaged(store, "does not follow from its minutes",
                                  (ps_key){PS_RECORD_PLAN, plan->epoch, 0}, error);
    ps_tally_free(&tally);
    return status;
}

static ps_status check_plan(ps_store *store, const ps_epoch_status *epoch_status, ps_plan *plan,
                            ps_checked *checked, ps_error *error) {
    if (!ps_store_is_pruned(store, plan->epoch))
        PS_TRY(ps_store_lists(store, &plan->rule, error));
    ps_call call;
    ps_call_init(&call);
    ps_plan_call(plan, &call);
    bool same = ps_call_equal(&call, &epoch_status->planned);
    ps_call_free(&call);
    if (!same)
        return ps_store_damaged(store, "differs from its plan", (ps_key){PS_RECORD_CALL, plan->epoch, 0},
                                error);
    checked->plans++;
    if (plan->own_scores || ps_store_is_pruned(store, plan->epoch))
        return PS_OK;
    checked->recounted_plans++;
    return recount(store, plan, epoch_status->epoch_record.pinned_below, error);
}

static ps_status check_epoch(ps_store *store, const ps_chain_state *chain, uint32_t epoch,
                             ps_checked *checked, ps_error *error) {
    PS_TRY(check_blocks(store, epoch, checked, error));
    ps_epoch_status epoch_status;
    ps_plan plan;
    ps_epoch_status_init(&epoch_status);
    ps_plan_init(&plan);
    ps_status status = ps_store_epoch_status(store, chain, epoch, &epoch_status, error);
    if (status == PS_OK && epoch_status.has_plan)
        status = ps_store_plan(store, epoch, &plan, error);
    if (status == PS_OK && epoch_status.has_plan)
        status = check_plan(store, &epoch_status, &plan, checked, error);
    ps_plan_free(&plan);
    ps_epoch_status_free(&epoch_status);
    return status;
}

ps_status ps_store_check(ps_store *store, ps_checked *checked, ps_error *error) {
    *checked = (ps_checked){0};
    PS_TRY(ps_store_check_records(store, &checked->records, error));
    ps_chain_state chain;
    ps_chain_state_init(&chain);
    size_t count;
    uint32_t *epochs = ps_store_epochs(store, &count);
    ps_status status = ps_store_chain_state(store, &chain, error);
    for (size_t i = 0; i < count && status == PS_OK; i++)
        status = check_epoch(store, &chain, epochs[i], checked, error);
    free(epochs);
    ps_chain_state_free(&chain);
    return status;
}

ps_status ps_store_check_ledger(ps_store *store, const ps_chain_state *chain, ps_error *error) {
    if (mpz_cmp(chain->point.owed_wei, chain->point.reserved_wei) != 0)
        return ps_fail(error, PS_FAILED,
                       "the ledger does not add up: the vault reserved %s ETH at the last sync, and the "
                       "known settlements account for %s ETH. Run sync --full",
                       ps_eth_text(chain->point.reserved_wei).text, ps_eth_text(chain->point.owed_wei).text);
    ps_ledger ledger;
    ps_ledger_init(&ledger);
    ps_status status = ps_store_ledger(store, &chain->vault, &ledger, error);
    if (status == PS_OK && mpz_sgn(ledger.free_wei) < 0)
        status = ps_fail(error, PS_FAILED,
                         "the ledger does not add up: frozen plans promise %s ETH, and only %s ETH are "
                         "unallocated. Replan or discard one",
                         ps_eth_text(ledger.promised_wei).text, ps_eth_text(ledger.unallocated_wei).text);
    ps_ledger_free(&ledger);
    return status;
}
