/* What games are owed, epoch by epoch. */
#ifndef PS_WORKFLOW_REWARDS_REWARDS_H
#define PS_WORKFLOW_REWARDS_REWARDS_H

#include "cli/owner.h"

typedef enum { PS_REWARD_PLANNED, PS_REWARD_CLAIMABLE, PS_REWARD_CLAIMED, PS_REWARD_SWEPT } ps_reward_status;

typedef struct {
    uint32_t epoch;
    uint32_t game;
    ps_reward_status status;
    int64_t sweepable_at; /* 0 where it is not known. */
    mpz_t share_wei;
} ps_reward;

/* Starts zeroed. By epoch, then game. */
typedef struct {
    ps_reward *items;
    size_t count;
    size_t unsynced_epochs; /* Settled, but only a state file says so: their claims are not known. */
} ps_rewards;

const char *ps_reward_status_name(ps_reward_status status);
/* Appends one with a share of 0. */
ps_reward *ps_rewards_add(ps_rewards *rewards, uint32_t epoch, uint32_t game, ps_reward_status status);
void ps_rewards_free(ps_rewards *rewards);

/* From the chain's figures where they are known, and else from frozen plans. */
ps_status ps_rewards_from_store(ps_store *store, const ps_vault *vault, const ps_owner *owner,
                                ps_rewards *rewards, ps_error *error);
/* Only what is claimable, straight from gamesOf() and pending(), which need no ABI file. Sets the vault's
 * block. */
ps_status ps_rewards_from_node(ps_run_state *run, const ps_owner *owner, ps_vault *vault, ps_rewards *rewards,
                               ps_error *error);

#endif
