#include "cli/render/summary.h"

#include <inttypes.h>
#include <stdlib.h>
#include <time.h>

#include "base/memory.h"
#include "engine/plan/amount.h"
#include "engine/rule/rule.h"
#include "output/bundle/manifest.h"
#include "output/bundle/tables.h"
#include "store/records/chain_state.h"

typedef struct {
    ps_game_tally pairs;
    uint64_t games[PS_OUTCOMES];
    uint64_t points_over_budget;
    uint64_t capped_games;
} totals;

ps_phrase ps_title_text(const ps_vault *vault, uint32_t game) {
    const ps_game *known = ps_vault_game(vault, game);
    return ps_printable(ps_slice_of(known ? known->title : ""), 40);
}

const char *ps_outcome_text(ps_outcome outcome) {
    static const char *const texts[PS_OUTCOMES] = {"paid",
                                                   "not in the registry",
                                                   "hidden",
                                                   "in rule.excluded_games",
                                                   "in rule.excluded_players",
                                                   "not in rule.eligible_players",
                                                   "played by the game's creator",
                                                   "under rule.min_minutes",
                                                   "with a score of 0",
                                                   "under rule.min_players",
                                                   "below the cut at rule.max_games"};
    return texts[outcome];
}

void ps_say_ledger(ps_run_state *run, const ps_ledger *before, const ps_ledger *after) {
    static const char *const labels[] = {"balance", "reserved", "unallocated", "promised", "free"};
    const ps_ledger *last = after ? after : before;
    mpz_srcptr left[] = {before->balance_wei, before->reserved_wei, before->unallocated_wei,
                         before->promised_wei, before->free_wei};
    mpz_srcptr right[] = {last->balance_wei, last->reserved_wei, last->unallocated_wei, last->promised_wei,
                          last->free_wei};
    ps_say(run, after ? "\nLedger in ETH  before                    after\n" : "\nLedger in ETH\n");
    for (size_t i = 0; i < PS_COUNT(labels); i++)
        ps_say(run, "  %-13s%-*s%s%s\n", labels[i], after ? 25 : 0, ps_eth_text(left[i]).text,
               after ? " " : "", after ? ps_eth_text(right[i]).text : "");
}

static totals add_up(const ps_plan *plan) {
    totals sum = {0};
    for (size_t i = 0; i < plan->ranking.count; i++) {
        const ps_ranked_game *game = &plan->ranking.games[i];
        ps_tally_add(&sum.pairs, &game->tally);
        sum.games[game->outcome]++;
        sum.capped_games += game->outcome == PS_COUNTED && mpz_cmp(game->weight, game->score) < 0;
    }
    sum.points_over_budget = ps_rule_adjustments(&plan->rule, &sum.pairs).over_budget;
    return sum;
}

static void say_top_games(ps_run_state *run, const ps_plan *plan, const ps_ranked_game **order, size_t paid,
                          size_t most) {
    ps_say(run, "\n  rank        game    share  ETH                       title\n");
    for (size_t i = 0; i < PS_MIN(paid, most); i++)
        ps_say(run, "  %4zu  %10" PRIu32 "  %7s  %-24s  %s\n", i + 1, order[i]->id,
               ps_percent_text(order[i]->weight, plan->total_weight).text,
               ps_eth_text(order[i]->share_wei).text, ps_title_text(&plan->vault, order[i]->id).text);
    if (paid > most)
        ps_say(run, "  and %zu more\n", paid - most);
}

static void say_pair_steps(ps_run_state *run, const ps_plan *plan, const totals *sum) {
    bool any = false;
    for (ps_outcome outcome = PS_UNREGISTERED; outcome <= PS_TOO_SHORT; outcome++) {
        if (outcome == PS_TOO_SHORT && !any)
            ps_say(run, "  1  nothing for the registry, the lists or self-play\n");
        if (sum->pairs.pairs[outcome] == 0 && outcome != PS_TOO_SHORT)
            continue;
        any = true;
        ps_say(run, "  %d  %s (%s) %s%s\n", ps_outcome_step(outcome),
               ps_counted(sum->pairs.pairs[outcome], "player-game pair").text,
               ps_counted(sum->pairs.minutes[outcome], "minute").text,
               outcome <= PS_EXCLUDED_GAME ? "whose game is " : "", ps_outcome_text(outcome));
    }
    if (plan->rule.share_minutes)
        ps_say(run, "  3  %s of minutes that were shared among games\n",
               ps_counted(sum->pairs.points_shared_away, "point").text);
    ps_say(run, "  3  %s over rule.cap_minutes\n",
           ps_counted(sum->pairs.points_over_cap / PS_POINTS_PER_MINUTE, "minute").text);
    ps_say(run, "  4  %s over rule.budget_minutes, at 1,000 a minute\n",
           ps_counted(sum->points_over_budget, "point").text);
    const ps_newcomers newcomers = ps_find_newcomers(&plan->ranking, &plan->rule);
    if (plan->rule.limits_newcomers)
        ps_say(run, "  4b %s of the newcomers' %s, beside the proven players' %s\n",
               ps_counted(newcomers.removed_points, "point").text, ps_grouped(newcomers.newcomer_points).text,
               ps_grouped(newcomers.proven_points).text);
    ps_say(run, "  5  %s %s, and %s %s\n", ps_counted(sum->games[PS_TOO_FEW_PLAYERS], "game").text,
           ps_outcome_text(PS_TOO_FEW_PLAYERS), ps_grouped(sum->games[PS_NO_SCORE]).text,
           ps_outcome_text(PS_NO_SCORE));
}

static void say_left_out(ps_run_state *run, const ps_plan *plan, const totals *sum,
                         const ps_ranked_game **order, size_t paid) {
    ps_say(run, "\nLeft out, by step of the rule\n");
    if (plan->own_scores)
        ps_say(run, "     %s hidden, %s excluded, %s with a score of 0\n",
               ps_counted(sum->games[PS_HIDDEN], "game").text, ps_grouped(sum->games[PS_EXCLUDED_GAME]).text,
               ps_grouped(sum->games[PS_NO_SCORE]).text);
    else
        say_pair_steps(run, plan, sum);
    ps_say(run, "  6  %s below the cut at %u", ps_counted(sum->games[PS_BELOW_CUT], "game").text,
           plan->rule.max_games);
    if (sum->games[PS_BELOW_CUT])
        ps_say(run, ": the last one paid scored %s, and game %" PRIu32 " %s",
               ps_big_text(order[paid - 1]->score).text, order[paid]->id,
               ps_big_text(order[paid]->score).text);
    ps_say(run, "\n  7  %s lowered to rule.max_share_bps\n", ps_counted(sum->capped_games, "weight").text);
}

static json_t *left_out_json(const totals *sum) {
    json_t *pairs = json_object(), *games = json_object();
    for (ps_outcome outcome = PS_UNREGISTERED; outcome < PS_OUTCOMES; outcome++) {
        if (outcome < PS_PAIR_OUTCOMES)
            ps_json_set(pairs, ps_outcome_name(outcome), ps_json_count(sum->pairs.pairs[outcome]));
        if (outcome <= PS_EXCLUDED_GAME || outcome >= PS_PAIR_OUTCOMES)
            ps_json_set(games, ps_outcome_name(outcome), ps_json_count(sum->games[outcome]));
    }
    return json_pack("{so so so ss so}", "pairs", pairs, "games", games, "minutes_over_cap",
                     ps_json_count(sum->pairs.points_over_cap / PS_POINTS_PER_MINUTE), "points_over_budget",
                     ps_phrase_of("%" PRIu64, sum->points_over_budget).text, "capped_games",
                     ps_json_count(sum->capped_games));
}

static void add_json(ps_run_state *run, const ps_plan *plan, const totals *sum) {
    ps_buffer calldata = {0};
    ps_plan_calldata(plan, &calldata);
    json_object_update_new(run->json, ps_claims_json(plan));
    ps_json_set(run->json, "calldata", ps_json_hex(calldata.data, calldata.size));
    ps_json_set(run->json, "players", ps_json_count(plan->players));
    ps_json_set(run->json, "games", ps_json_count(plan->ranking.count));
    ps_json_set(run->json, "rule", ps_rule_json(&plan->rule));
    if (ps_rule_is_fair(&plan->rule))
        ps_json_set(run->json, "newcomers", ps_newcomers_json(plan));
    ps_json_set(run->json, "ledger", ps_plan_ledger_json(plan));
    ps_json_set(run->json, "left_out", left_out_json(sum));
    ps_buffer_free(&calldata);
}

void ps_summarise_plan(ps_run_state *run, const ps_plan *plan, size_t most_games) {
    totals sum = add_up(plan);
    if (ps_given(run, PS_OPT_JSON)) {
        add_json(run, plan, &sum);
        return;
    }
    size_t ranked, paid = sum.games[PS_COUNTED];
    const ps_ranked_game **order = ps_ranking_order(&plan->ranking, &ranked);
    ps_say(run, "Plan for %s, on the vault's state at block %" PRIu64 " (%s)\n",
           ps_epoch_name(run, plan->epoch).text, plan->vault.block, ps_time_text(plan->vault.timestamp).text);
    if (plan->own_scores)
        ps_say(run, "  Scores for %s came from a weights file.\n",
               ps_counted(plan->ranking.count, "game").text);
    else
        ps_say(run, "  %s played %s for %s.\n", ps_counted(plan->players, "player").text,
               ps_counted(plan->ranking.count, "game").text,
               ps_counted(ps_tally_minutes(&sum.pairs), "minute").text);
    ps_say(run, "  %s ETH goes to %s; rounding leaves %s wei of dust.\n", ps_eth_text(plan->amount_wei).text,
           ps_counted(paid, "game").text, ps_big_text(plan->dust_wei).text);
    say_top_games(run, plan, order, paid, most_games);
    ps_ledger ledgers[2];
    for (int settled = 0; settled <= 1; settled++) {
        ps_ledger_init(&ledgers[settled]);
        ps_plan_ledger(plan, settled, &ledgers[settled]);
    }
    ps_say_ledger(run, &ledgers[0], &ledgers[1]);
    ps_ledger_free(&ledgers[0]);
    ps_ledger_free(&ledgers[1]);
    say_left_out(run, plan, &sum, order, paid);
    free(order);
}

ps_status ps_summarise_vault(ps_run_state *run, const ps_chain_state *chain, ps_error *error) {
    const ps_vault *vault = &chain->vault;
    ps_ledger ledger;
    ps_ledger_init(&ledger);
    ps_status status = ps_store_ledger(run->session.store, vault, &ledger, error);
    int64_t age = time(NULL) - vault->timestamp;
    ps_say(run, "Vault %s on chain %" PRIu64 "%s, with %s\n  as of block %" PRIu64 ", %s, %s ago\n",
           ps_address_text(vault->contract).text, vault->chain_id, vault->paused ? ", PAUSED" : "",
           ps_counted(vault->game_count, "game").text, vault->block, ps_time_text(vault->timestamp).text,
           ps_duration_text((uint64_t)PS_MAX(age, 0)).text);
    ps_say_ledger(run, &ledger, NULL);
    json_t *entry = json_pack("{so ss so sI sb}", "chain_id", ps_json_count(vault->chain_id), "contract",
                              ps_address_text(vault->contract).text, "block", ps_json_count(vault->block),
                              "timestamp", (json_int_t)vault->timestamp, "paused", vault->paused);
    json_object_update_new(entry, ps_ledger_json(&ledger));
    bool reconciled = mpz_cmp(chain->point.owed_wei, chain->point.reserved_wei) == 0;
    if (chain->point.block == vault->block && vault->block > 0) {
        ps_say(run, "  Unclaimed shares and dust %s reserved.\n",
               reconciled ? "add up to" : "DO NOT ADD UP TO");
        json_object_update_new(entry, json_pack("{so sb}", "owed", ps_json_big(chain->point.owed_wei),
                                                "reconciled", reconciled));
    }
    ps_json_set(run->json, "vault", entry);
    ps_ledger_free(&ledger);
    return status;
}
