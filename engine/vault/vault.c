#include "engine/vault/vault.h"

#include <stdlib.h>

#include "base/memory.h"

void ps_vault_init(ps_vault *vault) {
    *vault = (ps_vault){0};
    mpz_inits(vault->balance_wei, vault->reserved_wei, NULL);
}

void ps_vault_free(ps_vault *vault) {
    for (size_t i = 0; i < vault->game_count; i++)
        free(vault->games[i].title);
    free(vault->games);
    free(vault->settled_epochs);
    mpz_clears(vault->balance_wei, vault->reserved_wei, NULL);
}

void ps_vault_copy(ps_vault *copy, const ps_vault *vault) {
    ps_buffer bytes = {0};
    ps_encode(ps_vault_codec, vault, &bytes);
    ps_vault_free(copy);
    ps_vault_init(copy);
    bool intact = ps_decode(ps_vault_codec, ps_buffer_slice(&bytes), copy);
    PS_ASSERT(intact);
    ps_buffer_free(&bytes);
}

void ps_vault_codec(ps_codec *codec, void *vault) {
    ps_vault *state = vault;
    ps_codec_u64(codec, &state->chain_id);
    ps_codec_bytes(codec, &state->contract, sizeof state->contract);
    ps_codec_u64(codec, &state->block);
    ps_codec_i64(codec, &state->timestamp);
    ps_codec_mpz(codec, state->balance_wei);
    ps_codec_mpz(codec, state->reserved_wei);
    ps_codec_bool(codec, &state->paused);
    PS_CODEC_ARRAY(codec, state->settled_epochs, state->settled_count);
    for (size_t i = 0; i < state->settled_count; i++)
        ps_codec_u32(codec, &state->settled_epochs[i]);
    PS_CODEC_ARRAY(codec, state->games, state->game_count);
    for (size_t i = 0; i < state->game_count; i++) {
        ps_game *game = &state->games[i];
        ps_codec_u32(codec, &game->id);
        ps_codec_bytes(codec, &game->creator, sizeof game->creator);
        ps_codec_bool(codec, &game->hidden);
        ps_codec_text(codec, &game->title);
    }
}

const ps_game *ps_vault_sort(ps_vault *vault) {
    vault->settled_count = ps_sort_unique_u32(vault->settled_epochs, vault->settled_count);
    /* A game starts with its id. */
    ps_sort(vault->games, vault->game_count, sizeof(ps_game), ps_compare_u32);
    for (size_t i = 1; i < vault->game_count; i++)
        if (vault->games[i].id == vault->games[i - 1].id)
            return &vault->games[i];
    return NULL;
}

const ps_game *ps_vault_game(const ps_vault *vault, uint32_t id) {
    return ps_search(&id, vault->games, vault->game_count, sizeof(ps_game), ps_compare_u32);
}

bool ps_vault_is_settled(const ps_vault *vault, uint32_t epoch) {
    return ps_search(&epoch, vault->settled_epochs, vault->settled_count, sizeof epoch, ps_compare_u32) !=
           NULL;
}
