#include "store/records/plans.h"

#include <inttypes.h>
#include <string.h>

#include "base/memory.h"
#include "store/records/lists.h"

static const ps_key vault_key = {.kind = PS_RECORD_VAULT};

ps_status ps_store_epoch_record(ps_store *store, uint32_t epoch, ps_epoch_record *epoch_record,
                                ps_error *error) {
    PS_TRY(ps_store_read(store, (ps_key){PS_RECORD_EPOCH, epoch, 0}, ps_epoch_record_codec, epoch_record,
                         error));
    return ps_store_read(store, (ps_key){PS_RECORD_PLAN_NOTES, epoch, 0}, ps_plan_notes_codec,
                         &epoch_record->notes, error);
}

void ps_store_set_epoch_record(ps_store *store, uint32_t epoch, const ps_epoch_record *epoch_record) {
    ps_store_write(store, (ps_key){PS_RECORD_EPOCH, epoch, 0}, ps_epoch_record_codec, epoch_record);
}

void ps_store_set_plan_notes(ps_store *store, uint32_t epoch, const ps_plan_notes *notes) {
    ps_store_write(store, (ps_key){PS_RECORD_PLAN_NOTES, epoch, 0}, ps_plan_notes_codec, notes);
}

bool ps_store_has_vault(const ps_store *store) {
    return ps_store_has(store, vault_key);
}

ps_status ps_store_vault(ps_store *store, ps_vault *vault, ps_error *error) {
    return ps_store_read(store, vault_key, ps_vault_codec, vault, error);
}

static ps_status check_successor(const ps_store *store, const ps_vault *seen, const ps_vault *vault,
                                 bool *older, ps_error *error) {
    if (seen->chain_id != vault->chain_id || !ps_address_equal(seen->contract, vault->contract))
        return ps_fail(error, PS_REFUSED,
                       "the store %s belongs to contract %s on chain %" PRIu64 ", not to %s on chain %" PRIu64
                       ". Use another --store",
                       ps_store_path(store), ps_address_text(seen->contract).text, seen->chain_id,
                       ps_address_text(vault->contract).text, vault->chain_id);
    if (older)
        *older = vault->block < seen->block;
    else if (vault->block < seen->block)
        return ps_fail(error, PS_REFUSED,
                       "the vault state is from block %" PRIu64 ", but the store has seen block %" PRIu64
                       ". An older state may show money that is gone: use a newer one",
                       vault->block, seen->block);
    return PS_OK;
}

ps_status ps_store_check_vault(ps_store *store, const ps_vault *vault, bool *older, ps_error *error) {
    ps_vault seen;
    ps_vault_init(&seen);
    ps_status status = ps_store_vault(store, &seen, error);
    if (status == PS_OK && ps_store_has_vault(store))
        status = check_successor(store, &seen, vault, older, error);
    ps_vault_free(&seen);
    return status;
}

void ps_store_set_vault(ps_store *store, const ps_vault *vault) {
    ps_store_write(store, vault_key, ps_vault_codec, vault);
}

bool ps_store_has_plan(const ps_store *store, uint32_t epoch) {
    return ps_store_has(store, (ps_key){PS_RECORD_PLAN, epoch, 0});
}

ps_status ps_store_plan(ps_store *store, uint32_t epoch, ps_plan *plan, ps_error *error) {
    PS_ASSERT(ps_store_has_plan(store, epoch));
    PS_TRY(ps_store_read(store, (ps_key){PS_RECORD_PLAN, epoch, 0}, ps_plan_codec, plan, error));
    ps_plan_assert(plan);
    return PS_OK;
}

ps_status ps_store_call(ps_store *store, uint32_t epoch, ps_call *call, ps_error *error) {
    PS_ASSERT(ps_store_has_plan(store, epoch));
    return ps_store_read(store, (ps_key){PS_RECORD_CALL, epoch, 0}, ps_call_codec, call, error);
}

static void plan_rule_codec(ps_codec *codec, void *rule) {
    ps_plan plan;
    ps_plan_init(&plan);
    ps_plan_codec(codec, &plan);
    ps_rule_copy(rule, &plan.rule);
    ps_plan_free(&plan);
}

ps_status ps_store_rule(ps_store *store, uint32_t epoch, ps_rule *rule, ps_error *error) {
    return ps_store_read(store, (ps_key){PS_RECORD_PLAN, epoch, 0}, plan_rule_codec, rule, error);
}

ps_status ps_store_promised(ps_store *store, const ps_vault *vault, uint32_t except_epoch, mpz_t promised_wei,
                            ps_error *error) {
    mpz_set_ui(promised_wei, 0);
    ps_status status = PS_OK;
    for (ps_key key = {.kind = PS_RECORD_PLAN}; status == PS_OK && ps_store_seek(store, &key); key.major++) {
        if (key.major == except_epoch || ps_vault_is_settled(vault, (uint32_t)key.major))
            continue;
        ps_call call;
        ps_call_init(&call);
        status = ps_store_call(store, (uint32_t)key.major, &call, error);
        mpz_add(promised_wei, promised_wei, call.amount_wei);
        ps_call_free(&call);
    }
    return status;
}

static bool has_other_plan(const ps_store *store, uint32_t epoch) {
    ps_key key = {.kind = PS_RECORD_PLAN};
    return ps_store_seek(store, &key) &&
           (key.major != epoch || ps_store_seek(store, &(ps_key){PS_RECORD_PLAN, key.major + 1, 0}));
}

static ps_status add_lists(ps_store *store, const ps_rule *rule, ps_error *error) {
    uint32_t latest = 0;
    for (ps_key key = {.kind = PS_RECORD_PLAN}; ps_store_seek(store, &key); key.major++)
        latest = (uint32_t)key.major;
    ps_rule earlier = {0};
    ps_status status = ps_store_rule(store, latest, &earlier, error);
    if (status == PS_OK)
        status = ps_store_add_lists(store, rule, &earlier, error);
    ps_rule_free(&earlier);
    return status;
}

ps_status ps_store_freeze(ps_store *store, const ps_plan *plan, const ps_rule *rule,
                          const ps_plan_notes *notes, ps_error *error) {
    ps_plan_assert(plan);
    const bool replaces = ps_store_has_plan(store, plan->epoch);
    ps_epoch_record old = {0};
    ps_call call;
    ps_status status;
    ps_call_init(&call);
    PS_CHECK(ps_store_epoch_record(store, plan->epoch, &old, error));
    PS_CHECK(add_lists(store, rule, error));
    ps_store_set_epoch_record(
        store, plan->epoch,
        &(ps_epoch_record){.pinned_below = ps_store_next_generation(store),
                           .first_plan = old.first_plan || !has_other_plan(store, plan->epoch),
                           .notes = *notes});
    ps_store_set_plan_notes(store, plan->epoch, notes);
    ps_plan_call(plan, &call);
    ps_store_write(store, (ps_key){PS_RECORD_CALL, plan->epoch, 0}, ps_call_codec, &call);
    ps_store_write(store, (ps_key){PS_RECORD_PLAN, plan->epoch, 0}, ps_plan_codec, plan);
    status = replaces ? ps_store_tidy_lists(store, error) : PS_OK;
done:
    ps_call_free(&call);
    ps_epoch_record_free(&old);
    return status;
}

ps_status ps_store_discard(ps_store *store, uint32_t epoch, ps_error *error) {
    const bool had_plan = ps_store_has_plan(store, epoch);
    ps_store_delete(store, (ps_key){PS_RECORD_PLAN, epoch, 0});
    ps_store_delete(store, (ps_key){PS_RECORD_CALL, epoch, 0});
    ps_store_delete(store, (ps_key){PS_RECORD_PLAN_NOTES, epoch, 0});
    ps_store_delete(store, (ps_key){PS_RECORD_STANDINGS, epoch, 0});
    ps_store_set_epoch_record(store, epoch, &(ps_epoch_record){.skipped = true});
    return had_plan ? ps_store_tidy_lists(store, error) : PS_OK;
}

uint32_t *ps_store_epochs(const ps_store *store, size_t *count) {
    static const ps_record_kind kinds[] = {PS_RECORD_SOURCES, PS_RECORD_EPOCH};
    uint32_t *epochs = NULL;
    *count = 0;
    for (size_t i = 0; i < PS_COUNT(kinds); i++)
        for (ps_key key = {.kind = kinds[i]}; ps_store_seek(store, &key) && key.major != PS_NO_EPOCH;
             key = (ps_key){key.kind, key.major + 1, 0})
            *PS_APPEND(epochs, *count) = (uint32_t)key.major;
    *count = ps_sort_unique_u32(epochs, *count);
    return epochs;
}
