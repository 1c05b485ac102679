#include <inttypes.h>
#include <string.h>

#include "cli/commands.h"
#include "cli/render/notices.h"
#include "cli/render/player_list.h"
#include "cli/render/player_report.h"
#include "cli/render/signal_report.h"
#include "cli/render/summary.h"
#include "cli/settings/configure.h"
#include "engine/plan/amount.h"
#include "output/explain.h"
#include "output/verify/verify.h"
#include "store/records/chain_state.h"
#include "workflow/chain/state.h"

static const char *text_at(const json_t *object, const char *key) {
    return ps_json_slice(json_object_get(object, key)).data;
}

static void say_steps(ps_run_state *run, const json_t *account, const json_t *labels) {
    const json_t *lines = json_object_get(account, "lines");
    ps_say(run, "  step  %-68s %14s\n", "", "points");
    for (size_t i = 0; i < json_array_size(lines); i++) {
        const json_t *line = json_array_get(lines, i);
        uint64_t pairs = (uint64_t)json_integer_value(json_array_get(line, 3));
        ps_phrase label = ps_phrase_of(pairs ? "%s (%s)" : "%s%.0s",
                                       text_at(labels, json_string_value(json_array_get(line, 1))),
                                       ps_counted(pairs, "player").text);
        ps_say(run, "  %4.0d  %-68s %14s\n", (int)json_integer_value(json_array_get(line, 0)), label.text,
               json_string_value(json_array_get(line, 2)));
    }
    ps_say(run, "        %-68s %14s\n", "Weight", text_at(account, "weight"));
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
    json_t *account = ps_explain_json(plan, game, ps_last_at_cut(plan)),
           *labels = ps_explain_labels(&plan->rule);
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

static void explain_games(ps_run_state *run, const ps_plan *plan, const ps_vault *vault,
                          const ps_owner *owner) {
    if (owner->by_game) {
        json_object_update_new(run->json, explain_game(run, plan, owner->game));
        return;
    }
    json_t *games = json_array();
    ps_json_set(run->json, "games", games);
    for (size_t i = 0; i < vault->game_count; i++)
        if (ps_owner_has(owner, vault, vault->games[i].id))
            ps_json_push(games, explain_game(run, plan, vault->games[i].id));
    if (json_array_size(games) == 0)
        ps_say(run, "That address has no game.\n");
}

static ps_status explain_bundle(ps_run_state *run, const ps_owner *owner, ps_error *error) {
    ps_plan plan;
    bool audited;
    ps_status status;
    ps_plan_init(&plan);
    PS_CHECK(ps_bundle_verify(run->arguments.words[0], &plan, &audited, error));
    if (!audited && !plan.own_scores) {
        ps_alarm(run, "the bundle has no audit.csv, so its steps are shown from the score on");
        plan.own_scores = true;
    }
    explain_games(run, &plan, &plan.vault, owner);
done:
    ps_plan_free(&plan);
    return status;
}

static ps_status explain_plan(ps_run_state *run, const ps_chain_state *chain, uint32_t epoch,
                              const ps_owner *owner, ps_error *error) {
    if (!ps_store_has_plan(run->session.store, epoch))
        return ps_fail(error, PS_REFUSED,
                       "the store has no plan for %s to explain. Give the epoch's bundle in its place, as in "
                       "explain --game 7 epoch-20446",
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
    explain_games(run, &plan, &chain->vault, owner);
done:
    ps_epoch_status_free(&epoch_status);
    ps_plan_free(&plan);
    return status;
}

static ps_status inquire(ps_run_state *run, const ps_vault *vault, uint32_t epoch, const ps_owner *owner,
                         ps_error *error) {
    ps_rule rule = {0};
    uint32_t first, last;
    ps_status status;
    PS_CHECK(ps_check_list_target(run, error));
    PS_CHECK(ps_range_option(run, &first, &last, error));
    PS_CHECK(ps_configure_rule(&run->settings, &rule, error));
    if (ps_given(run, PS_OPT_PLAYER))
        status = ps_report_player(run, ps_slice_of(ps_option_or(run, PS_OPT_PLAYER, "")), first, last, &rule,
                                  vault, error);
    else if (ps_given(run, PS_OPT_PLAYERS))
        status = ps_report_players(run, owner->game, epoch, &rule, vault, error);
    else
        status = ps_report_signals(run, epoch, owner, &rule, vault, error);
done:
    ps_rule_free(&rule);
    return status;
}

static ps_status check_usage(const ps_run_state *run, const ps_owner *owner, ps_error *error) {
    const bool of_player = ps_given(run, PS_OPT_PLAYER),
               lists = ps_given(run, PS_OPT_SIGNALS) || ps_given(run, PS_OPT_PLAYERS);
    if (of_player && (lists || owner->by_game || owner->by_creator))
        return ps_fail(error, PS_USAGE, "--player goes only with --epoch, or with --from and --to");
    if (!of_player && (ps_given(run, PS_OPT_FROM) || ps_given(run, PS_OPT_TO)))
        return ps_fail(error, PS_USAGE, "--from and --to go with --player");
    if (ps_given(run, PS_OPT_PLAYERS) && (!owner->by_game || ps_given(run, PS_OPT_SIGNALS)))
        return ps_fail(error, PS_USAGE, "--players needs --game ID, and no --signals");
    if (!lists && (ps_given(run, PS_OPT_SAVE) || !(of_player || owner->by_creator || owner->by_game)))
        return ps_fail(error, PS_USAGE,
                       "give --game ID, --creator ADDRESS or --player ID; or --signals or --players, which "
                       "--save goes with");
    if (run->arguments.word_count && (of_player || lists || ps_given(run, PS_OPT_EPOCH)))
        return ps_fail(
            error, PS_USAGE,
            "a bundle has one epoch and names no player, so it goes only with --game or --creator");
    return PS_OK;
}

static ps_status explain(ps_run_state *run, ps_chain_state *chain, ps_error *error) {
    ps_owner owner;
    uint32_t epoch = PS_NO_EPOCH;
    const bool of_player = ps_given(run, PS_OPT_PLAYER);
    PS_TRY(ps_owner_option(run, &owner, error));
    PS_TRY(check_usage(run, &owner, error));
    if (run->arguments.word_count)
        return explain_bundle(run, &owner, error);
    PS_TRY(ps_open_store(run, false, error));
    for (ps_key key = {.kind = PS_RECORD_PLAN}; ps_store_seek(run->session.store, &key); key.major++)
        epoch = (uint32_t)key.major;
    if (!of_player && (ps_given(run, PS_OPT_EPOCH) || epoch == PS_NO_EPOCH))
        PS_TRY(ps_epoch_option(run, &epoch, error));
    PS_TRY(ps_chain_state_offline(&run->session, chain, error));
    if (!of_player && !ps_given(run, PS_OPT_SIGNALS) && !ps_given(run, PS_OPT_PLAYERS))
        return explain_plan(run, chain, epoch, &owner, error);
    if (chain->origin == PS_FROM_NOWHERE)
        ps_advise(run,
                  "the store knows no registry yet, so no play has points. Run sync, or settle with --state");
    return inquire(run, &chain->vault, epoch, &owner, error);
}

ps_status ps_command_explain(ps_run_state *run, ps_error *error) {
    run->is_answer = true;
    return ps_with_chain_state(run, explain, error);
}
