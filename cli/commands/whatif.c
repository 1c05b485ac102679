#include <inttypes.h>

#include "cli/commands.h"
#include "cli/render/advice.h"
#include "cli/render/summary.h"
#include "cli/settings/configure.h"
#include "workflow/chain/state.h"
#include "workflow/inquiry/whatif.h"

enum { SHOWN_AT_EACH_END = 10 };

static size_t show_days(ps_run_state *run, const ps_whatif *whatif, const ps_vault *vault) {
    static const struct {
        const char *code;
        const char *words;
    } uses[] = {{"", ""},
                {"no_plan", "it has no plan in this store"},
                {"pruned", "its minutes were pruned"},
                {"weights", "it was settled with --weights"}};
    json_t *compared = json_array(), *left_out = json_array(), *unsettled = json_array();
    for (const ps_whatif_day *day = whatif->days; day < whatif->days + whatif->day_count; day++) {
        ps_alarm_on_lost_history(run, day->epoch, day->lost_epochs);
        if (day->use == PS_DAY_COMPARED) {
            ps_json_push(compared, ps_json_count(day->epoch));
            if (!ps_vault_is_settled(vault, day->epoch))
                ps_json_push(unsettled, ps_json_count(day->epoch));
            continue;
        }
        ps_alarm(run, "%s is left out: %s", ps_epoch_name(run, day->epoch).text, uses[day->use].words);
        ps_json_push(left_out,
                     json_pack("{sI ss}", "epoch", (json_int_t)day->epoch, "reason", uses[day->use].code));
    }
    if (json_array_size(unsettled))
        ps_alarm(run,
                 "what counts as paid is only planned for %s, from %s on. Replan such a day, and do not tip "
                 "for it",
                 ps_counted(json_array_size(unsettled), "unsettled epoch").text,
                 ps_epoch_name(run, (uint32_t)json_integer_value(json_array_get(unsettled, 0))).text);
    json_object_update_new(
        run->json, json_pack("{so so so}", "epochs", compared, "left_out", left_out, "unsettled", unsettled));
    return json_array_size(compared);
}

static int by_game(const void *left, const void *right) {
    return PS_ORDER(((const ps_whatif_game *)left)->game, ((const ps_whatif_game *)right)->game);
}

static void show(ps_run_state *run, ps_whatif *whatif, const ps_vault *vault, size_t days) {
    mpz_t paid_wei, moved_wei;
    size_t gains = 0, losses = 0;
    mpz_inits(paid_wei, moved_wei, NULL);
    ps_say(run, "    game  paid, ETH              would be, ETH          difference              title\n");
    for (size_t i = 0; i < whatif->game_count; i++) {
        const ps_whatif_game *game = &whatif->games[i];
        const int sign = mpz_sgn(game->difference_wei);
        mpz_add(paid_wei, paid_wei, game->paid_wei);
        if (sign < 0)
            mpz_sub(moved_wei, moved_wei, game->difference_wei);
        gains += sign > 0;
        losses += sign < 0;
        if (sign > 0 ? i < SHOWN_AT_EACH_END : sign < 0 && i + SHOWN_AT_EACH_END >= whatif->game_count)
            ps_say(run, "  %6" PRIu32 "  %-22s %-22s %s%-*s %s\n", game->game,
                   ps_eth_text(game->paid_wei).text, ps_eth_text(game->would_wei).text, sign > 0 ? "+" : "",
                   sign > 0 ? 22 : 23, ps_eth_text(game->difference_wei).text,
                   ps_title_text(vault, game->game).text);
    }
    ps_say(run,
           "Over %s, %s would gain and %zu lose. %s ETH would move, which is %s of what was paid. Each day "
           "kept its amount, and nothing was changed.\n",
           ps_counted(days, "epoch").text, ps_counted(gains, "game").text, losses,
           ps_eth_text(moved_wei).text, ps_percent_text(moved_wei, paid_wei).text);
    json_t *games = json_array();
    ps_sort(whatif->games, whatif->game_count, sizeof *whatif->games, by_game);
    for (const ps_whatif_game *game = whatif->games; game < whatif->games + whatif->game_count; game++)
        ps_json_push(games, json_pack("{sI so so so}", "game_id", (json_int_t)game->game, "paid",
                                      ps_json_big(game->paid_wei), "would", ps_json_big(game->would_wei),
                                      "difference", ps_json_big(game->difference_wei)));
    json_object_update_new(run->json, json_pack("{so so so}", "games", games, "paid", ps_json_big(paid_wei),
                                                "moved", ps_json_big(moved_wei)));
    mpz_clears(paid_wei, moved_wei, NULL);
}

static ps_status compare(ps_run_state *run, ps_chain_state *chain, ps_error *error) {
    ps_rule rule = {0};
    ps_whatif whatif = {.rule = &rule, .with_late = ps_given(run, PS_OPT_LATE)};
    ps_status status;
    PS_CHECK(ps_range_option(run, &whatif.first_epoch, &whatif.last_epoch, error));
    PS_CHECK(ps_configure_rule(&run->settings, &rule, error));
    PS_CHECK(ps_open_store(run, false, error));
    PS_CHECK(ps_chain_state_offline(&run->session, chain, error));
    PS_CHECK(ps_whatif_run(run->session.store, chain, &whatif, error));
    const size_t days = show_days(run, &whatif, &chain->vault);
    if (days == 0)
        PS_CHECK(
            ps_fail(error, PS_NOTHING,
                    "no epoch in that range has a plan and its minutes. Check --from, --to and --store"));
    show(run, &whatif, &chain->vault, days);
done:
    ps_whatif_free(&whatif);
    ps_rule_free(&rule);
    return status;
}

ps_status ps_command_whatif(ps_run_state *run, ps_error *error) {
    run->is_answer = true;
    return ps_with_chain_state(run, compare, error);
}
