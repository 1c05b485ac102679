/* Whose rewards are meant: --creator ADDRESS, --game ID, or everyone's. */
#ifndef PS_CLI_OWNER_H
#define PS_CLI_OWNER_H

#include "cli/run.h"
#include "engine/vault/vault.h"

typedef struct {
    bool by_creator;
    bool by_game;
    ps_address creator;
    uint32_t game;
} ps_owner;

ps_status ps_owner_option(const ps_run_state *run, ps_owner *owner, ps_error *error);
/* By the game's current creator, who is the one that a claim pays. */
bool ps_owner_has(const ps_owner *owner, const ps_vault *vault, uint32_t game);

#endif
