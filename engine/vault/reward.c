#include "engine/vault/reward.h"

#include <stdlib.h>

#include "base/memory.h"
#include "engine/plan/amount.h"

ps_reward_status ps_reward_status_of(bool settled, bool claimed, bool swept) {
    return !settled  ? PS_REWARD_PLANNED
           : claimed ? PS_REWARD_CLAIMED
           : swept   ? PS_REWARD_SWEPT
                     : PS_REWARD_CLAIMABLE;
}

const char *ps_reward_status_name(ps_reward_status status) {
    static const char *const names[] = {"planned", "claimable", "claimed", "swept"};
    return names[status];
}

ps_reward *ps_rewards_add(ps_rewards *rewards, uint32_t epoch, uint32_t game, ps_reward_status status) {
    ps_reward *reward = PS_APPEND(rewards->items, rewards->count);
    *reward = (ps_reward){.epoch = epoch, .game = game, .status = status};
    mpz_init(reward->share_wei);
    return reward;
}

void ps_rewards_free(ps_rewards *rewards) {
    for (size_t i = 0; i < rewards->count; i++)
        mpz_clear(rewards->items[i].share_wei);
    free(rewards->items);
    *rewards = (ps_rewards){0};
}

void ps_rewards_add_settlement(ps_rewards *rewards, const ps_settlement *settlement, const ps_vault *vault,
                               const ps_owner *owner) {
    const ps_call *call = &settlement->call;
    mpz_t total;
    mpz_init(total);
    ps_call_total_weight(call, total);
    for (size_t i = 0; i < call->count; i++) {
        if (!ps_owner_has(owner, vault, call->weights[i].game))
            continue;
        ps_reward *reward =
            ps_rewards_add(rewards, call->epoch, call->weights[i].game,
                           ps_reward_status_of(true, settlement->claimed[i], settlement->swept_at != 0));
        reward->sweepable_at = settlement->settled_at + PS_SWEEP_SECONDS;
        ps_share(reward->share_wei, call->amount_wei, call->weights[i].weight, total);
    }
    mpz_clear(total);
}

bool ps_rewards_next_claim(const ps_rewards *rewards, size_t *at, uint32_t *epoch, ps_buffer *calldata) {
    uint32_t *games = NULL;
    size_t count = 0;
    for (; *at < rewards->count && (count == 0 || rewards->items[*at].epoch == *epoch); ++*at) {
        *epoch = rewards->items[*at].epoch;
        if (rewards->items[*at].status == PS_REWARD_CLAIMABLE)
            *PS_APPEND(games, count) = rewards->items[*at].game;
    }
    if (count > 0)
        ps_claim_many_encode(*epoch, games, count, calldata);
    free(games);
    return count > 0;
}
