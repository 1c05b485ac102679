#include "store/records/chain_state.h"

#include "base/memory.h"

static const ps_key sync_key = {.kind = PS_RECORD_SYNC};

ps_status ps_store_chain_state(ps_store *store, ps_chain_state *chain, ps_error *error) {
    ps_chain_state_free(chain);
    ps_chain_state_init(chain);
    chain->origin = ps_store_has_vault(store) ? PS_FROM_STORE : PS_FROM_NOWHERE;
    PS_TRY(ps_store_vault(store, &chain->vault, error));
    PS_TRY(ps_store_read(store, sync_key, ps_sync_point_codec, &chain->point, error));
    for (ps_key key = {.kind = PS_RECORD_SETTLEMENT}; ps_store_seek(store, &key); key.major++)
        PS_TRY(ps_store_read(store, key, ps_settlement_codec,
                             ps_chain_state_add_settlement(chain, (uint32_t)key.major), error));
    return PS_OK;
}

ps_status ps_store_align_chain_state(ps_store *store, ps_chain_state *chain, ps_error *error) {
    bool overtaken = false;
    if (chain->origin == PS_FROM_FILE || chain->origin == PS_FROM_NODE)
        PS_TRY(ps_store_check_vault(store, &chain->vault, chain->origin == PS_FROM_NODE ? &overtaken : NULL,
                                    error));
    return overtaken || chain->origin <= PS_FROM_STORE ? ps_store_chain_state(store, chain, error) : PS_OK;
}

void ps_store_set_chain_state(ps_store *store, const ps_chain_state *chain) {
    if (chain->origin == PS_FROM_FILE || chain->origin == PS_FROM_NODE)
        ps_store_set_vault(store, &chain->vault);
    if (chain->origin != PS_FROM_NODE)
        return;
    ps_store_write(store, sync_key, ps_sync_point_codec, &chain->point);
    for (ps_key key = {.kind = PS_RECORD_SETTLEMENT}; ps_store_seek(store, &key); key.major++)
        if (!ps_chain_state_settlement(chain, (uint32_t)key.major))
            ps_store_delete(store, key);
    for (size_t i = 0; i < chain->settlement_count; i++)
        ps_store_write(store, (ps_key){PS_RECORD_SETTLEMENT, chain->settlements[i].call.epoch, 0},
                       ps_settlement_codec, &chain->settlements[i]);
}

ps_status ps_store_epoch_status(ps_store *store, const ps_chain_state *chain, uint32_t epoch,
                                ps_epoch_status *epoch_status, ps_error *error) {
    ps_epoch_status_free(epoch_status);
    ps_epoch_status_init(epoch_status);
    PS_TRY(ps_store_epoch_record(store, epoch, &epoch_status->epoch_record, error));
    epoch_status->has_plan = ps_store_has_plan(store, epoch);
    if (epoch_status->has_plan)
        PS_TRY(ps_store_call(store, epoch, &epoch_status->planned, error));
    ps_epoch_status_conclude(epoch_status, chain, epoch);
    return PS_OK;
}

uint32_t *ps_store_known_epochs(const ps_store *store, const ps_vault *vault, size_t *count) {
    uint32_t *epochs = ps_store_epochs(store, count);
    for (size_t i = 0; i < vault->settled_count; i++)
        *PS_APPEND(epochs, *count) = vault->settled_epochs[i];
    *count = ps_sort_unique_u32(epochs, *count);
    return epochs;
}

ps_status ps_store_ledger(ps_store *store, const ps_vault *vault, ps_ledger *ledger, ps_error *error) {
    ps_status status = ps_store_promised(store, vault, PS_NO_EPOCH, ledger->promised_wei, error);
    ps_ledger_set(ledger, vault, ledger->promised_wei);
    return status;
}
