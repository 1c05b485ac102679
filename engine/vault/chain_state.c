#include "engine/vault/chain_state.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "engine/plan/amount.h"

void ps_chain_state_init(ps_chain_state *chain) {
    *chain = (ps_chain_state){0};
    ps_vault_init(&chain->vault);
    mpz_inits(chain->point.owed_wei, chain->point.reserved_wei, NULL);
}

void ps_chain_state_remove_settlement(ps_chain_state *chain, ps_settlement *settlement) {
    ps_call_free(&settlement->call);
    free(settlement->claimed);
    memmove(settlement, settlement + 1,
            (size_t)(chain->settlements + --chain->settlement_count - settlement) * sizeof *settlement);
}

void ps_chain_state_free(ps_chain_state *chain) {
    while (chain->settlement_count > 0)
        ps_chain_state_remove_settlement(chain, &chain->settlements[chain->settlement_count - 1]);
    free(chain->settlements);
    ps_vault_free(&chain->vault);
    mpz_clears(chain->point.owed_wei, chain->point.reserved_wei, NULL);
}

ps_settlement *ps_chain_state_add_settlement(ps_chain_state *chain, uint32_t epoch) {
    ps_settlement *settlement = PS_APPEND(chain->settlements, chain->settlement_count);
    ps_call_init(&settlement->call);
    settlement->call.epoch = epoch;
    return settlement;
}

void ps_chain_state_sort(ps_chain_state *chain) {
    ps_sort(chain->settlements, chain->settlement_count, sizeof(ps_settlement), ps_compare_u32);
}

const ps_settlement *ps_chain_state_settlement(const ps_chain_state *chain, uint32_t epoch) {
    return ps_vault_is_settled(&chain->vault, epoch)
               ? ps_search(&epoch, chain->settlements, chain->settlement_count, sizeof(ps_settlement),
                           ps_compare_u32)
               : NULL;
}

void ps_settlement_remainder(const ps_settlement *settlement, mpz_t unclaimed_wei, mpz_t dust_wei) {
    const ps_call *call = &settlement->call;
    mpz_set_ui(unclaimed_wei, 0);
    mpz_set_ui(dust_wei, 0);
    if (settlement->swept_at)
        return;
    mpz_t total, share_wei;
    mpz_inits(total, share_wei, NULL);
    ps_call_total_weight(call, total);
    mpz_set(dust_wei, call->amount_wei);
    for (size_t i = 0; i < call->count; i++) {
        ps_share(share_wei, call->amount_wei, call->weights[i].weight, total);
        mpz_sub(dust_wei, dust_wei, share_wei);
        if (!settlement->claimed[i])
            mpz_add(unclaimed_wei, unclaimed_wei, share_wei);
    }
    mpz_clears(total, share_wei, NULL);
}

void ps_chain_state_owed(const ps_chain_state *chain, mpz_t owed_wei) {
    mpz_t unclaimed_wei, dust_wei;
    mpz_inits(unclaimed_wei, dust_wei, NULL);
    mpz_set_ui(owed_wei, 0);
    for (size_t i = 0; i < chain->settlement_count; i++) {
        ps_settlement_remainder(&chain->settlements[i], unclaimed_wei, dust_wei);
        mpz_add(owed_wei, owed_wei, unclaimed_wei);
        mpz_add(owed_wei, owed_wei, dust_wei);
    }
    mpz_clears(unclaimed_wei, dust_wei, NULL);
}

void ps_settlement_codec(ps_codec *codec, void *settlement) {
    ps_settlement *record = settlement;
    ps_call_codec(codec, &record->call);
    if (!codec->out)
        record->claimed = ps_alloc(record->call.count, sizeof(bool));
    for (size_t i = 0; i < record->call.count; i++)
        ps_codec_bool(codec, &record->claimed[i]);
    ps_codec_i64(codec, &record->settled_at);
    ps_codec_i64(codec, &record->swept_at);
    ps_codec_u64(codec, &record->seen_block);
    ps_codec_u64(codec, &record->changed_block);
    ps_codec_bool(codec, &record->final);
}

void ps_sync_point_codec(ps_codec *codec, void *point) {
    ps_sync_point *record = point;
    ps_codec_u64(codec, &record->block);
    ps_codec_bytes(codec, &record->block_hash, sizeof record->block_hash);
    ps_codec_u64(codec, &record->finalized_block);
    ps_codec_mpz(codec, record->owed_wei);
    ps_codec_mpz(codec, record->reserved_wei);
}
