/* Whose rewards are meant: one creator's, one game's, or everyone's. */
#ifndef PS_ENGINE_VAULT_OWNER_H
#define PS_ENGINE_VAULT_OWNER_H

#include "engine/vault/vault.h"

typedef struct {
    bool by_creator;
    bool by_game;
    ps_address creator;
    uint32_t game;
} ps_owner;

/* By the game's current creator, who is the one that a claim pays. */
bool ps_owner_has(const ps_owner *owner, const ps_vault *vault, uint32_t game);

#endif
