/* One game's share of one epoch, and what has become of it. */
#ifndef PS_ENGINE_VAULT_REWARD_H
#define PS_ENGINE_VAULT_REWARD_H

#include "engine/vault/chain_state.h"
#include "engine/vault/owner.h"
#include "engine/vault/payments.h"

typedef enum { PS_REWARD_PLANNED, PS_REWARD_CLAIMABLE, PS_REWARD_CLAIMED, PS_REWARD_SWEPT } ps_reward_status;

typedef struct {
    uint32_t epoch;
    uint32_t game;
    ps_reward_status status;
    int64_t sweepable_at; /* 0 where it is not known. */
    mpz_t share_wei;
    /* These come only from the store. */
    ps_payee payee; /* The present creator, while the share is open. */
    ps_hash claim;  /* The transaction, or zeros where it is not known. */
} ps_reward;

/* Starts zeroed. By epoch, then game. */
typedef struct {
    ps_reward *items;
    size_t count;
    size_t unsynced_epochs; /* Settled, but only a state file says so: their claims are not known. */
    bool only_recent;       /* Older epochs were not asked for. */
} ps_rewards;

ps_reward_status ps_reward_status_of(bool settled, bool claimed, bool swept);
const char *ps_reward_status_name(ps_reward_status status);
/* Appends one with a share of 0. */
ps_reward *ps_rewards_add(ps_rewards *rewards, uint32_t epoch, uint32_t game, ps_reward_status status);
void ps_rewards_free(ps_rewards *rewards);
/* Appends the owner's shares of a settlement. */
void ps_rewards_add_settlement(ps_rewards *rewards, const ps_settlement *settlement, const ps_vault *vault,
                               const ps_owner *owner);

/* Finds the next epoch, from `*at` on, that has something to claim. Appends its claimMany() and moves past
 * it. False if there is none. */
bool ps_rewards_next_claim(const ps_rewards *rewards, size_t *at, uint32_t *epoch, ps_buffer *calldata);

#endif
