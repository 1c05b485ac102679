#include "cli/render/advice.h"

#include <stdlib.h>

#include "base/memory.h"
#include "store/records/generations.h"
#include "store/records/plans.h"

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

static ps_status advise_on_sources(ps_run_state *run, const ps_planning *planning, ps_error *error) {
    uint32_t epoch = planning->plan.epoch;
    ps_sources sources = {0};
    ps_buffer hours = {0};
    uint64_t rows_by_hour[PS_EPOCH_HOURS], late = 0;
    ps_status status = ps_store_sources(run->store, epoch, &sources, error);
    ps_sources_unite(&sources, &planning->staged->sources, epoch);
    ps_sources_rows_by_hour(&sources, rows_by_hour);
    ps_add_empty_hours(&hours, run->genesis, rows_by_hour);
    if (status == PS_OK && hours.size && !planning->plan.own_scores)
        ps_advise(run, "no row starts in these hours of %s: %s UTC. Is telemetry missing?",
                  ps_epoch_name(run, epoch).text, hours.data);
    for (size_t i = 0; planning->was_frozen && i < sources.count; i++)
        late += sources.items[i].late;
    if (late && planning->staged->sources.count == 0)
        ps_advise(run, "the frozen plan leaves out %s that came late. settle --replan would count it",
                  ps_counted(late, "file").text);
    ps_buffer_free(&hours);
    ps_sources_free(&sources);
    return status;
}

static bool leaves_money(const ps_plan *plan) {
    ps_ledger after;
    mpz_t next_wei;
    ps_ledger_init(&after);
    mpz_init(next_wei);
    ps_plan_ledger(plan, true, &after);
    ps_payout_amount(next_wei, &plan->payout, after.free_wei, 1);
    bool any = mpz_sgn(next_wei) > 0;
    mpz_clear(next_wei);
    ps_ledger_free(&after);
    return any;
}

static ps_status advise_on_other_epochs(ps_run_state *run, const ps_planning *planning, ps_error *error) {
    enum { MOST_NAMED = 5 };
    const ps_plan *plan = &planning->plan;
    const ps_sources *staged = &planning->staged->sources;
    size_t count, starved = 0;
    uint32_t *epochs = ps_store_epochs(run->store, &count);
    for (size_t i = 0; i < staged->count; i++)
        *PS_APPEND(epochs, count) = staged->items[i].epoch;
    count = ps_sort_unique_u32(epochs, count);
    ps_buffer names = {0};
    ps_status status = PS_OK;
    for (size_t i = 0; i < count && status == PS_OK; i++) {
        if (epochs[i] == plan->epoch || epochs[i] >= ps_epoch_at(run->genesis, plan->vault.timestamp) ||
            ps_vault_is_settled(&plan->vault, epochs[i]) || ps_store_has_plan(run->store, epochs[i]))
            continue;
        ps_epoch_record epoch_record = {0};
        status = ps_store_epoch_record(run->store, epochs[i], &epoch_record, error);
        if (!epoch_record.skipped && ++starved <= MOST_NAMED)
            ps_buffer_printf(&names, "%s%s", names.size ? ", " : "", ps_epoch_name(run, epochs[i]).text);
        ps_epoch_record_free(&epoch_record);
    }
    if (status == PS_OK && starved)
        ps_advise(run,
                  "this amount leaves no money for %s with play: %s%s. To share it, use --replan with "
                  "--amount or payout.bps",
                  ps_counted(starved, "other finished epoch").text, names.data,
                  starved > MOST_NAMED ? " and more" : "");
    ps_buffer_free(&names);
    free(epochs);
    return status;
}

void ps_advise_on_old_calldata(ps_run_state *run) {
    ps_advise(run, "calldata that was already handed out, to a Safe for example, stays valid until it is "
                   "withdrawn there");
}

ps_status ps_advise_on_plan(ps_run_state *run, const ps_planning *planning, ps_error *error) {
    const ps_plan *plan = &planning->plan;
    if (plan->ranking.cap_unmet)
        ps_advise(run, "rule.max_share_bps = %u cannot be met with %s, so all weights are equal",
                  plan->rule.max_share_bps, ps_counted(ps_plan_paid_count(plan), "game").text);
    if (ps_setting_given(&run->settings, PS_RULE_EXCLUDED_PLAYERS) && plan->rule.excluded_players.size == 0)
        ps_advise(run, "rule.excluded_players is set, but its list is empty");
    if (ps_setting_given(&run->settings, PS_RULE_EXCLUDED_GAMES) && plan->rule.excluded_game_count == 0)
        ps_advise(run, "rule.excluded_games is set, but its list is empty");
    if (planning->replaced && !planning->dry_run)
        ps_advise_on_old_calldata(run);
    PS_TRY(advise_on_sources(run, planning, error));
    return planning->was_frozen || leaves_money(plan) ? PS_OK : advise_on_other_epochs(run, planning, error);
}

void ps_advise_if_pruned(ps_run_state *run, uint32_t epoch) {
    if (ps_store_is_pruned(run->store, epoch))
        ps_advise(run, "the minutes of %s were pruned, so its players and minutes count as 0 here",
                  ps_epoch_name(run, epoch).text);
}
