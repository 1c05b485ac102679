#include <inttypes.h>
#include <string.h>

#include "cli/commands.h"
#include "cli/render/notices.h"
#include "cli/render/signal_report.h"
#include "cli/render/summary.h"
#include "engine/plan/amount.h"
#include "output/explain.h"
#include "store/records/chain_state.h"
#include "workflow/chain/state.h"

static const char *text_at(const json_t *object, const char *key) {
    return ps_json_slice(json_object_get(object, key)).data;
}

static void say_steps(ps_run_state *run, const json_t *account, const json_t *labels) {
    const json_t *lines = json_object_get(account, "lines");
    ps_say(run, "  step  %-58s %14s\n", "", "points");
    for (size_t i = 0; i < json_array_size(lines); i++) {
        const json_t *line = json_array_get(lines, i);
        uint64_t pairs = (uint64_t)json_integer_value(json_array_get(line, 3));
        ps_phrase label = ps_phrase_of(pairs ? "%s (%s)" : "%s%.0s",
                                       text_at(labels, json_string_value(json_array_get(line, 1))),
                                       ps_counted(pairs, "player").text);
        ps_say(run, "  %4.0d  %-58s %14s\n", (int)json_integer_value(json_array_get(line, 0)), label.text,
               json_string_value(json_array_get(line, 2)));
    }
    ps_say(run, "        %-58s %14s\n", "Weight", text_at(account, "weight"));
}

static void say_result(ps_run_state *run, const ps_plan *plan, const ps_ranked_game *game,
                       const json_t *account, const json_t *labels) {
    if (game->rank)
        ps_say(run, "  Rank %" PRIu32 "; the best %" PRIu32 " are paid.\n", game->rank, plan->rule.max_games);
    if (game->outcome != PS_COUNTED) {
        ps_say(run, "  Not paid. %s.\n", text_at(labels, ps_outcome_name(game->outcome)));
        if (*text_at(account, "short_by"))
            ps_say(run, "  Its score, %s, was %s point%s short of the cut. The lower id wins a tie.\n",
                   text_at(account, "score"), text_at(account, "short_by"),
                   strcmp(text_at(account, "short_by"), "1") == 0 ? "" : "s");
        return;
    }
    ps_say(run, "  %s of the pot: %s wei x %s / %s\n", ps_percent_text(game->weight, plan->total_weight).text,
           ps_big_text(plan->amount_wei).text, text_at(account, "weight"),
           ps_big_text(plan->total_weight).text);
    ps_say(run, "  Rounding down takes %s/%s of a wei.\n  Share: %s wei, which is %s ETH.\n",
           text_at(account, "remainder"), ps_big_text(plan->total_weight).text, text_at(account, "share"),
           ps_eth_text(game->share_wei).text);
}

static json_t *explain_game(ps_run_state *run, const ps_plan *plan, uint32_t id) {
    ps_ranking unplayed = {0};
    ps_ranking_add(&unplayed, id)->outcome = ps_vault_game(&plan->vault, id) ? PS_NO_SCORE : PS_UNREGISTERED;
    const ps_ranked_game *game = ps_ranking_find(&plan->ranking, id);
    game = game ? game : unplayed.games;
    json_t *account = ps_explain_json(plan, game, ps_last_at_cut(plan)), *labels = ps_explain_labels();
    ps_say(run, "Game %" PRIu32 " \"%s\" in %s\n", id, ps_title_text(&plan->vault, id).text,
           ps_epoch_name(run, plan->epoch).text);
    say_steps(run, account, labels);
    say_result(run, plan, game, account, labels);
    json_object_update_new(account, json_pack("{sI so so}", "game_id", (json_int_t)id, "amount",
                                              ps_json_big(plan->amount_wei), "total_weight",
                                              ps_json_big(plan->total_weight)));
    json_decref(labels);
    ps_ranking_free(&unplayed);
    return account;
}

static ps_status explain_plan(ps_run_state *run, const ps_chain_state *chain, uint32_t epoch,
                              const ps_owner *owner, ps_error *error) {
    if (!ps_store_has_plan(run->session.store, epoch))
        return ps_fail(error, PS_REFUSED,
                       "the store has no plan for %s to explain. Only the store that made it has; the "
                       "operator's site shows the same steps",
                       ps_epoch_name(run, epoch).text);
    ps_plan plan;
    ps_epoch_status epoch_status;
    ps_plan_init(&plan);
    ps_epoch_status_init(&epoch_status);
    ps_status status;
    PS_CHECK(ps_store_plan(run->session.store, epoch, &plan, error));
    PS_CHECK(ps_store_epoch_status(run->session.store, chain, epoch, &epoch_status, error));
    if (epoch_status.differs)
        ps_alarm_other_figures(run, &epoch_status);
    if (owner->by_game) {
        json_object_update_new(run->json, explain_game(run, &plan, owner->game));
        goto done;
    }
    json_t *games = json_array();
    ps_json_set(run->json, "games", games);
    for (size_t i = 0; i < chain->vault.game_count; i++)
        if (ps_owner_has(owner, &chain->vault, chain->vault.games[i].id))
            ps_json_push(games, explain_game(run, &plan, chain->vault.games[i].id));
    if (json_array_size(games) == 0)
        ps_say(run, "That address has no game.\n");
done:

    ps_epoch_status_free(&epoch_status);
    ps_plan_free(&plan);
    return status;
}

static ps_status explain(ps_run_state *run, ps_chain_state *chain, ps_error *error) {
    ps_owner owner;
    uint32_t epoch = PS_NO_EPOCH;
    bool signals = ps_given(run, PS_OPT_SIGNALS);
    PS_TRY(ps_owner_option(run, &owner, error));
    if (!signals && (ps_given(run, PS_OPT_SAVE) || !(owner.by_creator || owner.by_game)))
        return ps_fail(error, PS_USAGE,
                       "give --game ID or --creator ADDRESS; or --signals, which --save goes with");
    PS_TRY(ps_open_store(run, false, error));
    for (ps_key key = {.kind = PS_RECORD_PLAN}; ps_store_seek(run->session.store, &key); key.major++)
        epoch = (uint32_t)key.major;
    if (ps_given(run, PS_OPT_EPOCH) || epoch == PS_NO_EPOCH)
        PS_TRY(ps_epoch_option(run, &epoch, error));
    if (signals)
        return ps_report_signals(run, epoch, &owner, error);
    PS_TRY(ps_chain_state_offline(&run->session, chain, error));
    return explain_plan(run, chain, epoch, &owner, error);
}

ps_status ps_command_explain(ps_run_state *run, ps_error *error) {
    run->is_answer = true;
    return ps_with_chain_state(run, explain, error);
}
