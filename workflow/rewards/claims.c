#include "workflow/rewards/claims.h"

#include <stdlib.h>

#include "base/memory.h"
#include "engine/cause.h"
#include "store/records/payments.h"
#include "store/records/watch.h"
#include "workflow/chain/connection.h"

enum {
    /* A plain claim takes about 70,000. The bound keeps a creator's contract from burning the operator's
       money. */
    GAS_FOR_CALL = 250000,
    GAS_FOR_GAME = 100000,
    /* Four times what Robinhood Chain takes, for a node that names no finalized block. */
    FINAL_SECONDS = 3600
};

/* Some rewards of one epoch. */
typedef struct {
    const ps_reward *items;
    size_t count;
} group;

typedef struct {
    ps_session *session;
    ps_chain_state *chain;
    ps_claiming *claiming;
    ps_address sender;
    /* Of the epoch at hand. */
    ps_rewards passing;
    size_t *group_ends; /* Each group passes on its own. */
    size_t group_count;
    ps_rewards failing;
} claim_job;

static void add_all(ps_rewards *rewards, group added) {
    for (const ps_reward *reward = added.items; reward < added.items + added.count; reward++)
        mpz_set(ps_rewards_add(rewards, reward->epoch, reward->game, reward->status)->share_wei,
                reward->share_wei);
}

static ps_buffer calldata_of(group games) {
    ps_buffer calldata = {0};
    ps_rewards_next_claim(&(ps_rewards){.items = (ps_reward *)games.items, .count = games.count},
                          &(size_t){0}, &(uint32_t){0}, &calldata);
    return calldata;
}

/* `*gas` is 0 for a group that fails. */
static ps_status try_group(claim_job *job, group games, uint64_t *gas, ps_error *error) {
    ps_buffer calldata = calldata_of(games);
    const ps_status status = ps_node_try(&job->session->node, job->sender, ps_buffer_slice(&calldata),
                                         GAS_FOR_CALL + GAS_FOR_GAME * games.count, gas, error);
    ps_buffer_free(&calldata);
    return status;
}

typedef ps_status attempt(claim_job *job, group games, bool *passed, ps_error *error);

/* Halves a group that fails, down to the single games that do. */
static ps_status narrow_down(claim_job *job, group all, attempt *try, ps_rewards *failing, ps_error *error) {
    group *stack = NULL;
    size_t depth = 0;
    ps_status status = PS_OK;
    for (*PS_APPEND(stack, depth) = all; depth > 0;) {
        const group games = stack[--depth];
        const size_t half = games.count / 2;
        bool passed;
        PS_CHECK(try(job, games, &passed, error));
        if (!passed && half == 0) {
            add_all(failing, games);
        } else if (!passed) {
            *PS_APPEND(stack, depth) = (group){games.items + half, games.count - half};
            *PS_APPEND(stack, depth) = (group){games.items, half};
        }
    }
done:
    free(stack);
    return status;
}

static ps_status simulate(claim_job *job, group games, bool *passed, ps_error *error) {
    uint64_t gas;
    PS_TRY(try_group(job, games, &gas, error));
    *passed = gas > 0;
    if (*passed) {
        add_all(&job->passing, games);
        *PS_APPEND(job->group_ends, job->group_count) = job->passing.count;
    }
    return PS_OK;
}

/* claimMany() passes over a game without a weight, so only the vault itself can refuse this. */
static ps_status check_vault_pays(claim_job *job, uint32_t epoch, ps_error *error) {
    uint64_t gas = 0;
    if (!job->chain->vault.paused)
        PS_TRY(try_group(job, (group){&(ps_reward){epoch, UINT32_MAX, .status = PS_REWARD_CLAIMABLE}, 1},
                         &gas, error));
    return gas ? PS_OK
               : ps_fail(error, PS_LATER, "the vault %s paused, so its claims wait",
                         job->chain->vault.paused ? "is" : "refuses every claim, and may be");
}

static bool is_claimed(const ps_chain_state *chain, const ps_reward *reward) {
    const ps_settlement *settlement = ps_chain_state_settlement(chain, reward->epoch);
    const ps_weight *weight = settlement ? ps_call_find(&settlement->call, reward->game) : NULL;
    return weight && settlement->claimed[weight - settlement->call.weights];
}

static ps_status note_revert(claim_job *job, const ps_reward *reward, ps_error *error) {
    ps_store *store = job->session->store;
    const ps_game *game = ps_vault_game(&job->chain->vault, reward->game);
    ps_status status = ps_store_lock(store, NULL, error);
    if (status == PS_OK && game)
        status = ps_store_note_revert(store, reward->epoch, game, error);
    return ps_store_finish(store, status, error);
}

/* A contract can tell a simulation from a transaction, so a revert on chain is narrowed down as well. */
static ps_status send_group(claim_job *job, group games, bool *passed, ps_error *error) {
    ps_claiming *claiming = job->claiming;
    uint64_t gas;
    *passed = false;
    PS_TRY(try_group(job, games, &gas, error));
    if (gas == 0)
        return check_vault_pays(job, games.items->epoch, error);
    ps_buffer calldata = calldata_of(games);
    ps_status status = claiming->sending ? ps_send_claim(job->session, job->chain, ps_buffer_slice(&calldata),
                                                         gas, claiming->sending, error)
                                         : PS_OK;
    for (size_t i = 0; claiming->sending && status == PS_OK && i < games.count; i++)
        if (!is_claimed(job->chain, &games.items[i]))
            status = ps_fail(error, PS_LATER,
                             "its nonce is spent, but the chain does not show game %u as claimed. Try again",
                             games.items[i].game);
    *passed = status == PS_OK;
    if (*passed) {
        *PS_APPEND(claiming->calls, claiming->call_count) = calldata;
        add_all(&claiming->paid, games);
        return PS_OK;
    }
    ps_buffer_free(&calldata);
    if (status != PS_REFUSED || error->cause != PS_CAUSE_MINED_REVERT)
        return status;
    PS_TRY(check_vault_pays(job, games.items->epoch, error));
    return games.count == 1 ? note_revert(job, games.items, error) : PS_OK;
}

static ps_status pay(claim_job *job, group wanted, ps_error *error) {
    if (job->chain->vault.paused)
        return check_vault_pays(job, wanted.items->epoch, error);
    PS_TRY(narrow_down(job, wanted, simulate, &job->failing, error));
    if (job->passing.count == 0)
        PS_TRY(check_vault_pays(job, wanted.items->epoch, error));
    add_all(&job->claiming->unpayable, (group){job->failing.items, job->failing.count});
    uint64_t joint_gas = 0;
    if (job->group_count > 1)
        PS_TRY(try_group(job, (group){job->passing.items, job->passing.count}, &joint_gas, error));
    for (size_t i = joint_gas ? job->group_count - 1 : 0, start = 0; i < job->group_count;
         start = job->group_ends[i++])
        PS_TRY(narrow_down(job, (group){job->passing.items + start, job->group_ends[i] - start}, send_group,
                           &job->claiming->unpayable, error));
    return PS_OK;
}

static ps_status claim_epoch(claim_job job, uint32_t epoch, ps_error *error) {
    const ps_settlement *settlement = ps_chain_state_settlement(job.chain, epoch);
    ps_claiming *claiming = job.claiming;
    ps_rewards all = {0}, wanted = {0};
    ps_payments payments = {0};
    ps_alarm_record alarm = {.epoch = epoch};
    ps_status status;
    PS_CHECK(ps_store_payments(job.session->store, epoch, &payments, error));
    PS_CHECK(ps_store_next_alarm(job.session->store, &alarm, error));
    /* It may be a thief's settlement, which this key should not help along. */
    if (alarm.state && alarm.epoch == epoch)
        ps_tell(job.session, (ps_notice){PS_NOTICE_CLAIMS_WITHHELD, .epoch = epoch});
    else if (settlement)
        ps_rewards_add_settlement(&all, settlement, &job.chain->vault, &(ps_owner){0});
    for (const ps_reward *reward = all.items; reward && reward < all.items + all.count; reward++) {
        if (reward->status != PS_REWARD_CLAIMABLE)
            continue;
        if (mpz_cmp(reward->share_wei, claiming->min_share_wei) < 0)
            claiming->too_small++;
        else
            add_all(claiming->unattended &&
                            ps_payments_reverted(&payments, ps_vault_game(&job.chain->vault, reward->game))
                        ? &claiming->unpayable
                        : &wanted,
                    (group){reward, 1});
    }
    if (wanted.count > 0)
        status = pay(&job, (group){wanted.items, wanted.count}, error);
done:
    free(job.group_ends);
    ps_rewards_free(&job.passing);
    ps_rewards_free(&job.failing);
    ps_rewards_free(&all);
    ps_rewards_free(&wanted);
    ps_payments_free(&payments);
    return status;
}

typedef struct {
    int64_t settled_at;
    uint32_t epoch;
} turn;

static int nearest_sweep_first(const void *left, const void *right) {
    const turn *a = left, *b = right;
    return a->settled_at != b->settled_at ? PS_ORDER(a->settled_at, b->settled_at)
                                          : PS_ORDER(a->epoch, b->epoch);
}

ps_status ps_claim(ps_session *session, ps_chain_state *chain, ps_claiming *claiming, ps_error *error) {
    claim_job job = {session, chain, .claiming = claiming};
    turn *turns = NULL;
    size_t count = 0;
    ps_status status = PS_OK;
    PS_TRY(ps_find_operator(session, &job.sender, error));
    if (claiming->sending)
        PS_TRY(ps_finish_errand(session, chain, claiming->sending, error));
    for (size_t i = 0; i < chain->settlement_count; i++) {
        const ps_settlement *settlement = &chain->settlements[i];
        if (!settlement->swept_at &&
            (claiming->only_epoch == PS_NO_EPOCH || claiming->only_epoch == settlement->call.epoch) &&
            (!claiming->unattended || settlement->final ||
             settlement->settled_at + FINAL_SECONDS <= chain->vault.timestamp))
            *PS_APPEND(turns, count) = (turn){settlement->settled_at, settlement->call.epoch};
    }
    ps_sort(turns, count, sizeof *turns, nearest_sweep_first);
    for (size_t i = 0; i < count && status == PS_OK; i++) {
        status = claim_epoch(job, turns[i].epoch, error);
        if (status != PS_OK)
            ps_error_locate(error, "the claim for %s", ps_epoch_text(session->genesis, turns[i].epoch).text);
    }
    free(turns);
    return status;
}

void ps_claiming_free(ps_claiming *claiming) {
    for (size_t i = 0; i < claiming->call_count; i++)
        ps_buffer_free(&claiming->calls[i]);
    free(claiming->calls);
    ps_rewards_free(&claiming->paid);
    ps_rewards_free(&claiming->unpayable);
}

ps_phrase ps_unpayable_text(const ps_vault *vault, uint32_t game) {
    const ps_game *known = ps_vault_game(vault, game);
    return ps_phrase_of("game %u is left out of the claims: its creator, %s, reverts or burns the gas. Ask "
                        "them to transfer the game to an address that takes ETH",
                        game, ps_address_text(known ? known->creator : (ps_address){{0}}).text);
}
