#include <inttypes.h>
#include <stdlib.h>
#include <time.h>

#include "base/memory.h"
#include "cli/commands.h"
#include "cli/render/advice.h"
#include "cli/render/summary.h"
#include "cli/settings/configure.h"
#include "engine/plan/amount.h"
#include "workflow/chain/connection.h"
#include "workflow/chain/state.h"
#include "workflow/rewards/rewards.h"

static json_t *show_reward(ps_run_state *run, const ps_vault *vault, const ps_reward *reward,
                           const char *status) {
    bool dated = reward->status == PS_REWARD_CLAIMABLE && reward->sweepable_at;
    if (!ps_given(run, PS_OPT_JSON))
        ps_say(run, "  %6" PRIu32 "  %s  %6" PRIu32 "  %-9s  %-22s %22s  %-10s  %s\n", reward->epoch,
               ps_date_text(ps_epoch_start(run->session.genesis, reward->epoch)).text, reward->game, status,
               ps_eth_text(reward->share_wei).text, ps_big_text(reward->share_wei).text,
               dated ? ps_date_text(reward->sweepable_at).text : "", ps_title_text(vault, reward->game).text);
    return json_pack("{sI sI so ss so* so*}", "epoch", (json_int_t)reward->epoch, "game_id",
                     (json_int_t)reward->game, "share", ps_json_big(reward->share_wei), "status", status,
                     "sweepable_at", dated ? json_integer(reward->sweepable_at) : NULL, "creator_known",
                     ps_payee_is_known(reward->payee) ? NULL : json_false());
}

static void show_claims(ps_run_state *run, const ps_vault *vault, const ps_rewards *rewards, json_t *claims) {
    ps_buffer calldata = {0};
    uint32_t epoch;
    for (size_t at = 0; ps_rewards_next_claim(rewards, &at, &epoch, &calldata); ps_buffer_clear(&calldata)) {
        json_t *hex = ps_json_hex(calldata.data, calldata.size);
        if (json_array_size(claims) == 0)
            ps_say(run, "\nAnyone may send these, with cast's --rpc-url and --account. They pay each game's "
                        "creator.\n");
        ps_say(run, "  # claimMany for epoch %" PRIu32 "\n  cast send %s %s\n", epoch,
               ps_address_text(vault->contract).text, json_string_value(hex));
        ps_json_push(claims, json_pack("{sI so}", "epoch", (json_int_t)epoch, "calldata", hex));
    }
    ps_buffer_free(&calldata);
}

static void show(ps_run_state *run, const ps_vault *vault, const ps_rewards *rewards,
                 const ps_rewards *estimates) {
    json_t *list = json_array(), *guesses = json_array(), *claims = json_array();
    mpz_t total_wei;
    mpz_init(total_wei);
    ps_say(run, rewards->count + estimates->count ? "   epoch  date          game  status     ETH            "
                                                    "                           wei  sweep from  title\n"
                                                  : "There are no rewards.\n");
    for (size_t i = 0; i < rewards->count; i++) {
        ps_json_push(list, show_reward(run, vault, &rewards->items[i],
                                       ps_reward_status_name(rewards->items[i].status)));
        if (rewards->items[i].status == PS_REWARD_CLAIMABLE)
            mpz_add(total_wei, total_wei, rewards->items[i].share_wei);
    }
    for (size_t i = 0; i < estimates->count; i++)
        ps_json_push(guesses, show_reward(run, vault, &estimates->items[i], "estimate"));
    int64_t age = time(NULL) - vault->timestamp;
    ps_say(run, "\nClaimable: %s ETH (%s wei), as of block %" PRIu64 " at %s, %s ago.\n",
           ps_eth_text(total_wei).text, ps_big_text(total_wei).text, vault->block,
           ps_time_text(vault->timestamp).text, ps_duration_text((uint64_t)PS_MAX(age, 0)).text);
    if (estimates->count)
        ps_say(
            run,
            "An estimate is the running epoch so far, with what the vault has free now. It is not owed.\n");
    if (vault->paused)
        ps_say(run, "The vault is PAUSED: claims revert until it is unpaused.\n");
    show_claims(run, vault, rewards, claims);
    json_object_update_new(run->json, json_pack("{so so so so so sI sb ss}", "total", ps_json_big(total_wei),
                                                "rewards", list, "estimates", guesses, "claims", claims,
                                                "block", ps_json_count(vault->block), "timestamp",
                                                (json_int_t)vault->timestamp, "paused", vault->paused,
                                                "contract", ps_address_text(vault->contract).text));
    mpz_clear(total_wei);
}

static ps_status estimate(ps_run_state *run, const ps_chain_state *chain, const ps_owner *owner,
                          ps_rewards *estimates, ps_error *error) {
    ps_rule rule = {0};
    ps_payout payout;
    ps_payout_init(&payout);
    ps_configure_payout(&run->settings, &payout);
    ps_status status = ps_configure_rule(&run->settings, &rule, error);
    if (status == PS_OK)
        status =
            ps_rewards_estimate(run->session.store, &chain->vault, &rule, &payout, owner, estimates, error);
    if (status == PS_NOTHING)
        ps_advise(run, "there is no estimate: %s", error->message);
    ps_payout_free(&payout);
    ps_rule_free(&rule);
    return status == PS_NOTHING ? PS_OK : status;
}

static ps_status gather(ps_run_state *run, ps_chain_state *chain, ps_rewards *rewards, ps_rewards *estimates,
                        ps_error *error) {
    ps_owner owner;
    PS_TRY(ps_owner_option(run, &owner, error));
    if (!owner.by_creator && !owner.by_game)
        return ps_fail(error, PS_USAGE, "say whose rewards: --creator ADDRESS or --game ID");
    PS_TRY(ps_open_store(run, false, error));
    PS_TRY(ps_chain_state_vault_only(&run->session, chain, error));
    if (chain->origin == PS_FROM_NOWHERE && ps_has_node(&run->session))
        return ps_rewards_from_node(&run->session, &owner, &chain->vault, rewards, error);
    if (chain->origin == PS_FROM_NOWHERE)
        return ps_fail(
            error, PS_USAGE,
            "no store here knows the vault. Give --store DIR, or ask a node with --set chain.rpc=URL "
            "--set chain.contract=ADDRESS");
    if (owner.by_game && !ps_vault_game(&chain->vault, owner.game))
        ps_advise(run, "game %" PRIu32 " is not in the registry, as far as the store knows", owner.game);
    PS_TRY(ps_rewards_from_store(run->session.store, &chain->vault, &owner, rewards, error));
    size_t doubtful = 0;
    for (size_t i = 0; owner.by_creator && i < rewards->count; i++)
        doubtful += !ps_payee_is_known(rewards->items[i].payee);
    ps_advise_on_rewards(run, rewards->unsynced_epochs, doubtful);
    return ps_given(run, PS_OPT_ESTIMATE) ? estimate(run, chain, &owner, estimates, error) : PS_OK;
}

static ps_status answer(ps_run_state *run, ps_chain_state *chain, ps_error *error) {
    ps_rewards rewards = {0}, estimates = {0};
    ps_status status = gather(run, chain, &rewards, &estimates, error);
    if (rewards.only_recent)
        ps_advise(run, "only the last %d epochs were asked for. --full asks for all",
                  PS_RECENT_REWARD_EPOCHS);
    if (status == PS_OK)
        show(run, &chain->vault, &rewards, &estimates);
    if (status == PS_OK && chain->origin == PS_FROM_STORE && ps_has_node(&run->session))
        ps_say(run, "That is the store's view. playshare sync brings it up to date.\n");
    ps_rewards_free(&rewards);
    ps_rewards_free(&estimates);
    return status;
}

ps_status ps_command_pending(ps_run_state *run, ps_error *error) {
    run->is_answer = true;
    return ps_with_chain_state(run, answer, error);
}
