#include "store/records/payments.h"

#include <stdlib.h>

#include "base/memory.h"
#include "store/records/plans.h"

static ps_key key_of(uint32_t epoch) {
    return (ps_key){PS_RECORD_PAYMENTS, epoch, 0};
}

ps_status ps_store_payments(ps_store *store, uint32_t epoch, ps_payments *payments, ps_error *error) {
    return ps_store_read(store, key_of(epoch), ps_payments_codec, payments, error);
}

static ps_address creator_of(const ps_vault *vault, uint32_t id) {
    const ps_game *game = ps_vault_game(vault, id);
    return game ? game->creator : (ps_address){{0}};
}

static bool is_closed(const ps_settlement *settlement, size_t weight) {
    return settlement->claimed[weight] || settlement->swept_at;
}

/* A state file may be newer than the last sync, and says nothing of claims. */
static bool was_open(const ps_chain_state *old, uint32_t epoch, uint32_t game) {
    const ps_settlement *settlement = ps_chain_state_settlement(old, epoch);
    const ps_weight *weight = settlement ? ps_call_find(&settlement->call, game) : NULL;
    return old->point.block == old->vault.block && ps_vault_game(&old->vault, game) &&
           (!weight || !is_closed(settlement, (size_t)(weight - settlement->call.weights)));
}

static ps_status note_settlement(ps_store *store, const ps_chain_state *old, const ps_vault *vault,
                                 const ps_settlement *settlement, ps_error *error) {
    const uint32_t epoch = settlement->call.epoch;
    ps_payments stored = {0};
    ps_payment *items = NULL;
    size_t count = 0, kept = 0;
    ps_plan plan;
    ps_status status;
    ps_plan_init(&plan);
    PS_CHECK(ps_store_payments(store, epoch, &stored, error));
    for (size_t i = 0; i < settlement->call.count; i++) {
        const uint32_t game = settlement->call.weights[i].game;
        if (!is_closed(settlement, i))
            continue;
        const ps_payment *known = ps_payments_find(&stored, game);
        const bool watched = known || was_open(old, epoch, game);
        if (!watched && plan.ranking.count == 0 && ps_store_has_plan(store, epoch))
            PS_CHECK(ps_store_plan(store, epoch, &plan, error));
        const ps_payee payee = {creator_of(watched ? &old->vault : &plan.vault, game),
                                creator_of(vault, game)};
        *PS_APPEND(items, count) = known ? *known : (ps_payment){game, payee, 0};
        kept += known != NULL;
    }
    if (kept != count || kept != stored.count) {
        ps_payments changed = stored;
        changed.items = items;
        changed.count = count;
        ps_store_write(store, key_of(epoch), ps_payments_codec, &changed);
    }
done:
    free(items);
    ps_plan_free(&plan);
    ps_payments_free(&stored);
    return status;
}

ps_status ps_store_note_payments(ps_store *store, const ps_chain_state *old, const ps_chain_state *chain,
                                 ps_error *error) {
    if (chain->origin != PS_FROM_NODE)
        return PS_OK;
    for (ps_key key = key_of(0); ps_store_seek(store, &key); key.major++)
        if (!ps_chain_state_settlement(chain, (uint32_t)key.major))
            ps_store_delete(store, key);
    for (size_t i = 0; i < chain->settlement_count; i++)
        PS_TRY(note_settlement(store, old, &chain->vault, &chain->settlements[i], error));
    return PS_OK;
}

/* Stores and frees payments that were read with that status. */
static ps_status write_back(ps_store *store, uint32_t epoch, ps_payments *payments, ps_status status) {
    if (status == PS_OK)
        ps_store_write(store, key_of(epoch), ps_payments_codec, payments);
    ps_payments_free(payments);
    return status;
}

ps_status ps_store_note_settling(ps_store *store, uint32_t epoch, ps_hash hash, ps_error *error) {
    ps_payments payments = {0};
    const ps_status status = ps_store_payments(store, epoch, &payments, error);
    payments.settlement = hash;
    return write_back(store, epoch, &payments, status);
}

ps_status ps_store_note_claim(ps_store *store, uint32_t epoch, const uint32_t *games, size_t count,
                              ps_hash hash, ps_error *error) {
    ps_payments payments = {0};
    const ps_status status = ps_store_payments(store, epoch, &payments, error);
    *PS_APPEND(payments.claims, payments.claim_count) = hash;
    for (size_t i = 0; i < count; i++) {
        ps_payment *payment = ps_payments_find(&payments, games[i]);
        if (payment)
            payment->transaction = (uint32_t)payments.claim_count;
    }
    return write_back(store, epoch, &payments, status);
}

ps_status ps_store_note_revert(ps_store *store, uint32_t epoch, const ps_game *game, ps_error *error) {
    ps_payments payments = {0};
    const ps_status status = ps_store_payments(store, epoch, &payments, error);
    if (!ps_payments_reverted(&payments, game))
        *PS_APPEND(payments.reverts, payments.revert_count) = (ps_mined_revert){game->id, game->creator};
    return write_back(store, epoch, &payments, status);
}

ps_status ps_store_settling_hash(ps_store *store, uint32_t epoch, ps_hash *hash, ps_error *error) {
    ps_payments payments = {0};
    ps_epoch_record record = {0};
    ps_status status;
    PS_CHECK(ps_store_payments(store, epoch, &payments, error));
    *hash = payments.settlement;
    if (!ps_hash_is_zero(*hash))
        goto done;
    /* Version 1.0.0 kept only the attempts. */
    PS_CHECK(ps_store_epoch_record(store, epoch, &record, error));
    if (record.mined_block && record.attempt_count == 1)
        *hash = ps_keccak(record.attempts[0].raw.data, record.attempts[0].raw.size);
done:
    ps_epoch_record_free(&record);
    ps_payments_free(&payments);
    return status;
}
