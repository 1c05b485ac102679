#include "cli/render/advice.h"

#include "base/memory.h"
#include "cli/run.h"
#include "store/records/generations.h"

ps_phrase ps_hour_text(int64_t genesis, size_t hour) {
    size_t minute = (size_t)(genesis % PS_EPOCH_SECONDS) / 60 + hour * 60;
    minute -= minute > PS_EPOCH_MINUTES ? PS_EPOCH_MINUTES : 0;
    return ps_phrase_of("%02zu:%02zu", minute / 60, minute % 60);
}

void ps_add_empty_hours(ps_buffer *out, int64_t genesis, const uint64_t by_hour[PS_EPOCH_HOURS]) {
    const char *separator = "";
    for (size_t hour = 0; hour < PS_EPOCH_HOURS; hour++) {
        size_t first = hour;
        while (hour < PS_EPOCH_HOURS && by_hour[hour] == 0)
            hour++;
        if (hour > first) {
            ps_buffer_printf(out, "%s%s-%s", separator, ps_hour_text(genesis, first).text,
                             ps_hour_text(genesis, hour).text);
            separator = ", ";
        }
    }
}

static void advise_on_other_epochs(ps_run_state *run, const ps_advice *advice) {
    enum { MOST_NAMED = 5 };
    ps_buffer names = {0};
    for (size_t i = 0; i < PS_MIN(advice->starved_count, MOST_NAMED); i++)
        ps_buffer_printf(&names, "%s%s", i ? ", " : "", ps_epoch_name(run, advice->starved_epochs[i]).text);
    if (advice->starved_count)
        ps_advise(run,
                  "this amount leaves no money for %s with play: %s%s. To share it, use --replan with "
                  "--amount or payout.bps",
                  ps_counted(advice->starved_count, "other finished epoch").text, names.data,
                  advice->starved_count > MOST_NAMED ? " and more" : "");
    ps_buffer_free(&names);
}

void ps_advise_on_old_calldata(ps_run_state *run) {
    ps_advise(run, "calldata that was already handed out, to a Safe for example, stays valid until it is "
                   "withdrawn there");
}

static void alarm_on_newcomers(ps_run_state *run, const ps_planning *planning) {
    const ps_plan *plan = &planning->plan;
    const ps_newcomer_step step =
        plan->own_scores ? PS_NEWCOMERS_UNLIMITED : ps_find_newcomers(&plan->ranking, &plan->rule).step;
    if (step == PS_TOO_LITTLE_HISTORY)
        ps_alarm(run,
                 "rule.newcomer_bps is not applied to %s: only %u of the %d epochs before it have play, and "
                 "it takes %d to tell who is new. Ingest earlier days, or set rule.proven_players",
                 ps_epoch_name(run, plan->epoch).text, plan->ranking.history_epochs, PS_HISTORY_EPOCHS,
                 PS_LEAST_HISTORY_EPOCHS);
    if (step == PS_NOBODY_PROVEN)
        ps_alarm(run,
                 "rule.newcomer_bps is not applied to %s: no proven player has any points. Check "
                 "rule.proven_players and rule.proven_days",
                 ps_epoch_name(run, plan->epoch).text);
    ps_alarm_on_lost_history(run, plan->epoch, planning->standings.lost_epochs);
}

void ps_alarm_on_lost_history(ps_run_state *run, uint32_t epoch, uint32_t lost_epochs) {
    if (lost_epochs)
        ps_alarm(run,
                 "%u of the epochs before %s were pruned without a trace of their players, so some may "
                 "wrongly count as newcomers",
                 lost_epochs, ps_epoch_name(run, epoch).text);
}

void ps_advise_on_plan(ps_run_state *run, const ps_planning *planning) {
    const ps_plan *plan = &planning->plan;
    alarm_on_newcomers(run, planning);
    if (plan->ranking.cap_unmet)
        ps_advise(run, "rule.max_share_bps = %u cannot be met with %s, so all weights are equal",
                  plan->rule.max_share_bps, ps_counted(ps_plan_paid_count(plan), "game").text);
    if (ps_setting_given(&run->settings, PS_RULE_EXCLUDED_PLAYERS) && plan->rule.excluded_players.size == 0)
        ps_advise(run, "rule.excluded_players is set, but its list is empty");
    if (ps_setting_given(&run->settings, PS_RULE_EXCLUDED_GAMES) && plan->rule.excluded_game_count == 0)
        ps_advise(run, "rule.excluded_games is set, but its list is empty");
    if (planning->replaced && !planning->dry_run)
        ps_advise_on_old_calldata(run);
    ps_buffer hours = {0};
    ps_add_empty_hours(&hours, run->session.genesis, planning->advice.rows_by_hour);
    if (hours.size && !plan->own_scores)
        ps_advise(run, "no row starts in these hours of %s: %s UTC. Is telemetry missing?",
                  ps_epoch_name(run, plan->epoch).text, hours.data);
    ps_buffer_free(&hours);
    if (planning->advice.late_files)
        ps_advise(run, "the frozen plan leaves out %s that came late. %s",
                  ps_counted(planning->advice.late_files, "file").text,
                  ps_vault_is_settled(&planning->chain->vault, plan->epoch)
                      ? "It is settled, which cannot be undone"
                      : "settle --replan would count it");
    advise_on_other_epochs(run, &planning->advice);
}

void ps_advise_if_pruned(ps_run_state *run, uint32_t epoch) {
    if (ps_store_is_pruned(run->session.store, epoch))
        ps_advise(run, "the minutes of %s were pruned, so its players and minutes count as 0 here",
                  ps_epoch_name(run, epoch).text);
}

void ps_advise_on_rewards(ps_run_state *run, size_t unsynced_epochs, size_t doubtful_shares) {
    if (unsynced_epochs)
        ps_advise(run, "the claims of %s are not known, since no node was asked. Run sync",
                  ps_counted(unsynced_epochs, "settled epoch").text);
    if (doubtful_shares)
        ps_alarm(run,
                 "for %s, the store cannot know who the creator was at the claim or sweep: the game changed "
                 "hands about then, or the store was not yet watching",
                 ps_counted(doubtful_shares, "share").text);
}
