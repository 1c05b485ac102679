/* The contract's state as of one block. */
#ifndef PS_ENGINE_VAULT_VAULT_H
#define PS_ENGINE_VAULT_VAULT_H

#include <gmp.h>

#include "base/codec.h"
#include "engine/vault/address.h"

typedef struct {
    uint32_t id;
    ps_address creator;
    bool hidden;
    char *title; /* UTF-8, but a stranger's: escape it wherever it is shown. */
} ps_game;

typedef struct {
    uint64_t chain_id;
    ps_address contract;
    uint64_t block;
    int64_t timestamp;
    mpz_t balance_wei;
    mpz_t reserved_wei;
    bool paused;
    uint32_t *settled_epochs; /* Rising. */
    size_t settled_count;
    ps_game *games; /* By rising id. */
    size_t game_count;
} ps_vault;

void ps_vault_init(ps_vault *vault);
void ps_vault_free(ps_vault *vault);
/* Replaces an initialised vault. */
void ps_vault_copy(ps_vault *copy, const ps_vault *vault);
void ps_vault_codec(ps_codec *codec, void *vault);

/* Puts both lists in order, and drops repeated epochs. Returns a game whose id is repeated, or NULL. */
const ps_game *ps_vault_sort(ps_vault *vault);
/* NULL if it is not in the registry. */
const ps_game *ps_vault_game(const ps_vault *vault, uint32_t id);
bool ps_vault_is_settled(const ps_vault *vault, uint32_t epoch);

#endif
