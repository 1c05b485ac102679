#include <inttypes.h>
#include <string.h>

#include "cli/commands.h"
#include "cli/render/advice.h"
#include "output/bundle/tables.h"
#include "store/records/payments.h"
#include "workflow/chain/state.h"
#include "workflow/rewards/rewards.h"

static ps_phrase hash_or_nothing(ps_hash hash) {
    return ps_hash_is_zero(hash) ? (ps_phrase){0} : ps_hash_text(hash);
}

static json_t *text_or_null(const char *text) {
    return *text ? json_string(text) : json_null();
}

static json_t *show_row(ps_run_state *run, const ps_vault *vault, const ps_reward *reward,
                        ps_hash settlement) {
    const ps_game *game = ps_vault_game(vault, reward->game);
    const char *title = game ? game->title : "", *status = ps_reward_status_name(reward->status);
    const bool known = ps_payee_is_known(reward->payee);
    const ps_phrase date = ps_date_text(ps_epoch_start(run->session.genesis, reward->epoch)),
                    settled = hash_or_nothing(settlement), claimed = hash_or_nothing(reward->claim);
    ps_say(run, "%s,%" PRIu32 ",%" PRIu32 ",", date.text, reward->epoch, reward->game);
    ps_csv_add_text(&run->text, title);
    ps_say(run, ",%s,%s,%s,%s,%s,%s\n", ps_big_text(reward->share_wei).text,
           ps_eth_text(reward->share_wei).text, status, known ? "true" : "false", settled.text, claimed.text);
    return json_pack("{ss sI sI so so ss sb so so}", "date", date.text, "epoch", (json_int_t)reward->epoch,
                     "game_id", (json_int_t)reward->game, "title", ps_json_text(title), "share",
                     ps_json_big(reward->share_wei), "status", status, "creator_known", known,
                     "settle_transaction", text_or_null(settled.text), "claim_transaction",
                     text_or_null(claimed.text));
}

static ps_status write_statement(ps_run_state *run, ps_chain_state *chain, ps_error *error) {
    ps_owner owner;
    uint32_t first, last;
    PS_TRY(ps_owner_option(run, &owner, error));
    PS_TRY(ps_range_option(run, &first, &last, error));
    if (!owner.by_creator)
        return ps_fail(error, PS_USAGE, "say whose statement: --creator ADDRESS");
    PS_TRY(ps_open_store(run, false, error));
    PS_TRY(ps_chain_state_vault_only(&run->session, chain, error));
    if (chain->origin == PS_FROM_NOWHERE)
        return ps_fail(error, PS_USAGE, "no store here knows the vault. Give --store DIR, or run sync first");
    ps_rewards rewards = {0};
    size_t doubtful = 0;
    ps_status status;
    json_t *rows = json_array();
    json_object_update_new(run->json, json_pack("{ss so so}", "creator", ps_address_text(owner.creator).text,
                                                "block", ps_json_count(chain->vault.block), "rewards", rows));
    PS_CHECK(ps_rewards_from_store(run->session.store, &chain->vault, &owner, &rewards, error));
    ps_say(run, "date,epoch,game_id,title,share_wei,share_eth,status,creator_known,settle_transaction,claim_"
                "transaction\n");
    for (size_t i = 0; i < rewards.count; i++) {
        const ps_reward *reward = &rewards.items[i];
        ps_hash settlement = {{0}};
        if (reward->epoch < first || reward->epoch > last)
            continue;
        if (reward->status != PS_REWARD_PLANNED)
            PS_CHECK(ps_store_settling_hash(run->session.store, reward->epoch, &settlement, error));
        ps_json_push(rows, show_row(run, &chain->vault, reward, settlement));
        doubtful += !ps_payee_is_known(reward->payee);
    }
    ps_advise_on_rewards(run, rewards.unsynced_epochs, doubtful);
done:
    ps_rewards_free(&rewards);
    return status;
}

ps_status ps_command_statement(ps_run_state *run, ps_error *error) {
    run->is_answer = true;
    return ps_with_chain_state(run, write_statement, error);
}
