#include "workflow/rewards/rewards.h"

#include <stdlib.h>

#include "base/memory.h"
#include "chain/contract/reads.h"
#include "engine/plan/amount.h"
#include "engine/plan/excerpt.h"
#include "engine/plan/planner.h"
#include "store/lmdb/guard.h"
#include "store/records/chain_state.h"
#include "store/records/generations.h"
#include "store/records/payments.h"
#include "store/records/tally.h"
#include "workflow/chain/connection.h"

enum { MOST_EPOCHS = 1 << 20 };

/* A share that is claimed or swept stays with whoever was the creator then, so the owner's former games count
 * too. */
static uint32_t *games_in_epoch(const ps_owner *owner, const ps_payments *payments, const uint32_t *present,
                                size_t *count) {
    uint32_t *games = NULL;
    const size_t present_count = *count;
    for (*count = 0; *count < present_count;) {
        const uint32_t game = present[*count];
        *PS_APPEND(games, *count) = game;
    }
    for (size_t i = 0; owner->by_creator && i < payments->count; i++)
        if (ps_payee_may_be(payments->items[i].payee, owner->creator))
            *PS_APPEND(games, *count) = payments->items[i].game;
    *count = ps_sort_unique_u32(games, *count);
    return games;
}

static ps_status add_epoch(ps_store *store, const ps_vault *vault, const ps_owner *owner, uint32_t epoch,
                           const uint32_t *present, size_t count, ps_rewards *rewards, ps_error *error) {
    const bool settled = ps_vault_is_settled(vault, epoch),
               synced = settled && ps_store_has(store, (ps_key){PS_RECORD_SETTLEMENT, epoch, 0});
    ps_payments payments = {0};
    ps_status status = ps_store_payments(store, epoch, &payments, error);
    uint32_t *games = games_in_epoch(owner, &payments, present, &count);
    ps_excerpt part = {.games = games, .game_count = count};
    ps_call_init(&part.call);
    mpz_init(part.total_weight);
    PS_CHECK(status);
    PS_CHECK(ps_store_read(store, (ps_key){synced ? PS_RECORD_SETTLEMENT : PS_RECORD_CALL, epoch, 0},
                           ps_excerpt_codec, &part, error));
    for (size_t i = 0; i < part.call.count; i++) {
        const uint32_t game = part.call.weights[i].game;
        const ps_reward_status state =
            ps_reward_status_of(settled, part.claimed && part.claimed[i], part.swept_at != 0);
        const ps_payee payee = ps_payee_of(&payments, vault, game, state >= PS_REWARD_CLAIMED);
        if (owner->by_creator && !ps_payee_may_be(payee, owner->creator))
            continue;
        ps_reward *reward = ps_rewards_add(rewards, epoch, game, state);
        reward->sweepable_at = synced ? part.settled_at + PS_SWEEP_SECONDS : 0;
        reward->payee = payee;
        reward->claim = ps_claim_hash(&payments, game);
        ps_share(reward->share_wei, part.call.amount_wei, part.call.weights[i].weight, part.total_weight);
    }
    rewards->unsynced_epochs += settled && !synced;
done:
    free(games);
    free(part.claimed);
    mpz_clear(part.total_weight);
    ps_call_free(&part.call);
    ps_payments_free(&payments);
    return status;
}

ps_status ps_rewards_from_store(ps_store *store, const ps_vault *vault, const ps_owner *owner,
                                ps_rewards *rewards, ps_error *error) {
    size_t epoch_count, game_count = 0;
    uint32_t *epochs = ps_store_known_epochs(store, vault, &epoch_count), *games = NULL;
    for (size_t i = 0; i < vault->game_count; i++)
        if (ps_owner_has(owner, vault, vault->games[i].id))
            *PS_APPEND(games, game_count) = vault->games[i].id;
    ps_status status = PS_OK;
    /* Once for all reads, which spares each of them eight system calls. */
    ps_guard_enter(ps_store_path(store));
    for (size_t i = 0; i < epoch_count && status == PS_OK; i++)
        status = add_epoch(store, vault, owner, epochs[i], games, game_count, rewards, error);
    ps_guard_leave();
    free(games);
    free(epochs);
    return status;
}

static ps_status list_games(ps_node *node, uint64_t block, const ps_owner *owner, ps_reads *reads,
                            uint32_t **games, size_t *count, ps_error *error) {
    ps_reads_add(reads, "currentEpoch()", 0, 0);
    if (owner->by_creator) {
        ps_reads_add(reads, "gamesOf(address)", 0, 0);
        ps_buffer_add(&reads->items[1].calldata, (char[PS_WORD_BYTES]){0},
                      PS_WORD_BYTES - sizeof owner->creator);
        ps_buffer_add(&reads->items[1].calldata, &owner->creator, sizeof owner->creator);
    }
    PS_TRY(ps_reads_run(node, block, reads, error));
    uint64_t offset = 0, length = 1, id = owner->game;
    ps_slice data = ps_reads_result(reads, reads->count - 1);
    bool valid =
        !owner->by_creator || (ps_read_word_u64(data, 0, &offset) && ps_read_word_u64(data, offset, &length));
    for (uint64_t i = 1; valid && i <= length; i++) {
        valid = !owner->by_creator ||
                (ps_read_word_u64(data, offset + i * PS_WORD_BYTES, &id) && id <= UINT32_MAX);
        *PS_APPEND(*games, *count) = (uint32_t)id;
    }
    *count = ps_sort_unique_u32(*games, *count);
    return valid ? PS_OK
                 : ps_fail(error, PS_LATER, "the node's answer to gamesOf() is malformed. Try again later");
}

static ps_status ask_pending(ps_session *session, uint64_t block, uint64_t current, const uint32_t *games,
                             size_t count, ps_rewards *rewards, ps_error *error) {
    uint64_t first = session->chain_options.full ? 0 : current - PS_MIN(current, PS_RECENT_REWARD_EPOCHS);
    ps_reads reads = {0};
    for (uint64_t i = 0; games && i < (current - first) * count; i++)
        ps_reads_add(&reads, "pending(uint256,uint256)", first + i / count, games[i % count]);
    ps_status status = ps_reads_run(&session->node, block, &reads, error);
    mpz_t share_wei;
    mpz_init(share_wei);
    for (size_t i = 0; status == PS_OK && games && count > 0 && i < reads.count; i++)
        if (ps_read_word(ps_reads_result(&reads, i), 0, share_wei) && mpz_sgn(share_wei) > 0)
            mpz_set(
                ps_rewards_add(rewards, (uint32_t)(first + i / count), games[i % count], PS_REWARD_CLAIMABLE)
                    ->share_wei,
                share_wei);
    rewards->only_recent = first > 0;
    mpz_clear(share_wei);
    ps_reads_clear(&reads);
    return status;
}

ps_status ps_rewards_from_node(ps_session *session, const ps_owner *owner, ps_vault *vault,
                               ps_rewards *rewards, ps_error *error) {
    ps_block_header head;
    PS_TRY(ps_connect(session, error));
    PS_TRY(ps_node_check(&session->node, error));
    PS_TRY(ps_node_block(&session->node, "latest", false, &head, error));
    vault->contract = session->node.contract;
    vault->block = head.number;
    vault->timestamp = head.timestamp;
    ps_reads reads = {0}, probe = {.may_revert = true};
    uint32_t *games = NULL;
    size_t count = 0;
    uint64_t current = 0, paused = 0;
    ps_reads_add(&probe, "paused()", 0, 0);
    ps_status status;
    PS_CHECK(list_games(&session->node, head.number, owner, &reads, &games, &count, error));
    if (!ps_read_word_u64(ps_reads_result(&reads, 0), 0, &current) || current > MOST_EPOCHS)
        PS_CHECK(ps_fail(error, PS_REFUSED,
                         "the contract's answers are not those of Sandbox.sol. Check chain.contract"));
    PS_CHECK(ps_reads_run(&session->node, head.number, &probe, error));
    PS_CHECK(ask_pending(session, head.number, current, games, count, rewards, error));
    vault->paused = ps_read_word_u64(ps_reads_result(&probe, 0), 0, &paused) && paused;
    /* A builder need not know the genesis. This much of it is enough to name each epoch's day. */
    if (ps_epoch_at(session->genesis, head.timestamp) != (int64_t)current)
        session->genesis = (head.timestamp / PS_EPOCH_SECONDS - (int64_t)current) * PS_EPOCH_SECONDS;
done:
    free(games);
    ps_reads_clear(&reads);
    ps_reads_clear(&probe);
    return status;
}

ps_status ps_rewards_estimate(ps_store *store, const ps_vault *vault, const ps_rule *rule,
                              const ps_payout *payout, const ps_owner *owner, ps_rewards *estimates,
                              ps_error *error) {
    const int64_t genesis = ps_store_genesis(store);
    const ps_request request = {(uint32_t)PS_MAX(ps_epoch_at(genesis, vault->timestamp), 0), genesis, rule,
                                payout, .sharing = 1};
    ps_vault ended = *vault;
    ended.timestamp += PS_EPOCH_SECONDS;
    ended.paused = false;
    ps_tally tally = {0};
    ps_plan plan;
    mpz_t promised_wei;
    ps_status status;
    ps_plan_init(&plan);
    mpz_init(promised_wei);
    PS_CHECK(ps_store_promised(store, &ended, request.epoch, promised_wei, error));
    PS_CHECK(
        ps_store_tally(store, request.epoch, PS_ALL_GENERATIONS, NULL, rule, &ended, NULL, &tally, error));
    PS_CHECK(ps_plan_make(&plan, &request, &ended, promised_wei, &tally, NULL, error));
    for (const ps_ranked_game *game = plan.ranking.games; game < plan.ranking.games + plan.ranking.count;
         game++)
        if (game->outcome == PS_COUNTED && ps_owner_has(owner, &ended, game->id))
            mpz_set(ps_rewards_add(estimates, plan.epoch, game->id, PS_REWARD_PLANNED)->share_wei,
                    game->share_wei);
done:
    ps_tally_free(&tally);
    mpz_clear(promised_wei);
    ps_plan_free(&plan);
    return status;
}
