#include "workflow/settle/advice.h"

#include <stdlib.h>

#include "store/records/generations.h"
#include "store/records/plans.h"

static ps_status look_at_sources(ps_store *store, uint32_t epoch, const ps_sources *staged, bool was_frozen,
                                 ps_advice *advice, ps_error *error) {
    ps_sources sources = {0};
    const ps_status status = ps_store_sources(store, epoch, &sources, error);
    ps_sources_unite(&sources, staged, epoch);
    ps_sources_rows_by_hour(&sources, advice->rows_by_hour);
    for (size_t i = 0; was_frozen && staged->count == 0 && i < sources.count; i++)
        advice->late_files += sources.items[i].late;
    ps_sources_free(&sources);
    return status;
}

static bool leaves_money(const ps_plan *plan) {
    ps_ledger after;
    mpz_t next_wei;
    ps_ledger_init(&after);
    mpz_init(next_wei);
    ps_plan_ledger(plan, true, &after);
    ps_payout_amount(next_wei, &plan->payout, after.free_wei, 1);
    bool any = mpz_sgn(next_wei) > 0;
    mpz_clear(next_wei);
    ps_ledger_free(&after);
    return any;
}

static ps_status find_starved(ps_store *store, const ps_plan *plan, const ps_sources *staged,
                              ps_advice *advice, ps_error *error) {
    size_t count;
    uint32_t *epochs = ps_store_epochs(store, &count);
    for (size_t i = 0; i < staged->count; i++)
        *PS_APPEND(epochs, count) = staged->items[i].epoch;
    count = ps_sort_unique_u32(epochs, count);
    ps_status status = PS_OK;
    for (size_t i = 0; i < count && status == PS_OK; i++) {
        if (epochs[i] == plan->epoch || epochs[i] >= ps_epoch_at(plan->genesis, plan->vault.timestamp) ||
            ps_vault_is_settled(&plan->vault, epochs[i]) || ps_store_has_plan(store, epochs[i]))
            continue;
        ps_epoch_record record = {0};
        status = ps_store_epoch_record(store, epochs[i], &record, error);
        if (!record.skipped)
            *PS_APPEND(advice->starved_epochs, advice->starved_count) = epochs[i];
        ps_epoch_record_free(&record);
    }
    free(epochs);
    return status;
}

ps_status ps_find_advice(ps_store *store, const ps_plan *plan, const ps_sources *staged, bool was_frozen,
                         ps_advice *advice, ps_error *error) {
    PS_TRY(look_at_sources(store, plan->epoch, staged, was_frozen, advice, error));
    return was_frozen || leaves_money(plan) ? PS_OK : find_starved(store, plan, staged, advice, error);
}
