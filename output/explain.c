#include "output/explain.h"

#include "base/memory.h"
#include "engine/rule/rule.h"
#include "engine/rule/settings.h"

static void add_numbered_labels(json_t *labels, const ps_rule *rule) {
    const uint32_t bps = ps_rule_newcomer_bps(rule);
    ps_json_set(
        labels, "too_short",
        json_sprintf("Players under the minimum time of %s", ps_counted(rule->min_minutes, "minute").text));
    ps_json_set(
        labels, "cap",
        json_sprintf("Minutes over the cap of %s for one player", ps_grouped(rule->cap_minutes).text));
    ps_json_set(labels, "bonus",
                json_sprintf("Bonus of %s for each player", ps_counted(rule->bonus_minutes, "minute").text));
    ps_json_set(labels, "budget",
                rule->budget_minutes ? json_sprintf("Players over their budget of %s for all games",
                                                    ps_counted(rule->budget_minutes, "minute").text)
                                     : json_string("Players have no budget for all games"));
    ps_json_set(labels, "newcomers",
                json_sprintf("Newcomers over their %u.%02u%% of the day's points", bps / 100, bps % 100));
    ps_json_set(labels, "too_few_players",
                json_sprintf("Too few players: a game needs %s", ps_grouped(rule->min_players).text));
    ps_json_set(labels, "below_cut", json_sprintf("Below the cut: the best %u are paid", rule->max_games));
    ps_json_set(labels, "share_cap",
                json_sprintf("Over the cap of %u.%02u%% on one game's share", rule->max_share_bps / 100,
                             rule->max_share_bps % 100));
}

json_t *ps_explain_labels(const ps_rule *rule) {
    static const char *const labels[][2] = {{"played", "Minutes played, at 1,000 points each"},
                                            {"weights", "Score from the platform's own formula"},
                                            {"unregistered", "The game is not in the registry"},
                                            {"hidden", "The game is hidden"},
                                            {"excluded_game", "The game is excluded"},
                                            {"excluded_player", "Excluded players"},
                                            {"not_eligible", "Players who are not eligible"},
                                            {"self_play", "The creator's own play"},
                                            {"sharing", "Minutes shared with other games played at once"},
                                            {"too_short", "Players under the minimum time"},
                                            {"cap", "Minutes over the cap for one player"},
                                            {"bonus", "Bonus for each player"},
                                            {"budget", "Players over their budget for all games"},
                                            {"newcomers", "Newcomers over their part of the day's points"},
                                            {"too_few_players", "Too few players"},
                                            {"below_cut", "Below the cut"},
                                            {"share_cap", "Over the cap on one game's share"},
                                            {"no_score", "None of its play counts"}};
    json_t *object = json_object();
    for (size_t i = 0; i < PS_COUNT(labels); i++)
        ps_json_set(object, labels[i][0], json_string(labels[i][1]));
    if (rule)
        add_numbered_labels(object, rule);
    return object;
}

const ps_ranked_game *ps_last_at_cut(const ps_plan *plan) {
    for (size_t i = 0; i < plan->ranking.count; i++)
        if (plan->ranking.games[i].rank == plan->rule.max_games)
            return &plan->ranking.games[i];
    return NULL;
}

typedef struct {
    json_t *lines;
    mpz_t points; /* So far. */
    mpz_t change;
} account;

static void add_line(account *sum, int step, const char *key, uint64_t pairs) {
    mpz_add(sum->points, sum->points, sum->change);
    ps_json_push(sum->lines, json_pack("[isoo]", step, key, ps_json_big(sum->change), ps_json_count(pairs)));
}

static void add_points(account *sum, int step, const char *key, long sign, uint64_t points, uint64_t pairs) {
    mpz_set_ui(sum->change, points);
    mpz_mul_si(sum->change, sum->change, sign);
    add_line(sum, step, key, pairs);
}

static void add_play(account *sum, const ps_game_tally *tally, const ps_rule *rule) {
    add_points(sum, 0, "played", 1, PS_POINTS_PER_MINUTE * ps_tally_minutes(tally), ps_tally_players(tally));
    /* Each step has one line at least. */
    for (ps_outcome outcome = PS_UNREGISTERED; outcome <= PS_TOO_SHORT; outcome++)
        if (tally->pairs[outcome] || outcome == PS_TOO_SHORT ||
            (outcome == PS_SELF_PLAY && json_array_size(sum->lines) == 1))
            add_points(sum, ps_outcome_step(outcome), ps_outcome_name(outcome), -1,
                       PS_POINTS_PER_MINUTE * tally->minutes[outcome], tally->pairs[outcome]);
    const ps_adjustments points = ps_rule_adjustments(rule, tally);
    if (rule->share_minutes)
        add_points(sum, 3, "sharing", -1, tally->points_shared_away, 0);
    add_points(sum, 3, "cap", -1, tally->points_over_cap, 0);
    if (rule->bonus_minutes)
        add_points(sum, 3, "bonus", 1, points.bonus, tally->pairs[PS_COUNTED]);
    add_points(sum, 4, "budget", -1, points.over_budget, 0);
}

/* A step that takes all that is left, or nothing. */
static void add_gate(account *sum, ps_outcome outcome, const ps_ranked_game *game) {
    mpz_mul_si(sum->change, sum->points, game->outcome == outcome ? -1 : 0);
    add_line(sum, ps_outcome_step(outcome), ps_outcome_name(outcome), 0);
}

json_t *ps_explain_json(const ps_plan *plan, const ps_ranked_game *game, const ps_ranked_game *last_paid) {
    account sum = {.lines = json_array()};
    mpz_inits(sum.points, sum.change, NULL);
    if (plan->own_scores) {
        mpz_set(sum.change, game->score);
        add_line(&sum, 0, "weights", 0);
        if (game->outcome == PS_HIDDEN || game->outcome == PS_EXCLUDED_GAME)
            add_gate(&sum, game->outcome, game);
    } else {
        add_play(&sum, &game->tally, &plan->rule);
        if (plan->rule.limits_newcomers)
            add_points(&sum, 4, "newcomers", -1, game->tally.points - mpz_get_ui(game->score),
                       game->tally.newcomers);
        add_gate(&sum, PS_TOO_FEW_PLAYERS, game);
    }
    add_gate(&sum, PS_BELOW_CUT, game);
    mpz_sub(sum.change, game->weight, game->outcome == PS_COUNTED ? game->score : game->weight);
    add_line(&sum, 7, "share_cap", 0);
    PS_ASSERT(mpz_cmp(sum.points, game->weight) == 0);

    mpz_mul(sum.change, plan->amount_wei, game->weight);
    mpz_mod(sum.change, sum.change, plan->total_weight);
    json_t *result = json_pack("{sI so so so so so sI so so}", "epoch", (json_int_t)plan->epoch, "players",
                               ps_json_count(ps_tally_players(&game->tally)), "minutes",
                               ps_json_count(ps_tally_minutes(&game->tally)), "lines", sum.lines, "score",
                               ps_json_big(game->score), "weight", ps_json_big(game->weight), "rank",
                               (json_int_t)game->rank, "share", ps_json_big(game->share_wei), "remainder",
                               ps_json_big(sum.change));
    if (game->outcome != PS_COUNTED)
        ps_json_set(result, "left_out", json_string(ps_outcome_name(game->outcome)));
    if (game->outcome != PS_COUNTED && last_paid) {
        ps_points_to_pass(sum.change, game, last_paid);
        if (mpz_sgn(sum.change) > 0)
            ps_json_set(result, "short_by", ps_json_big(sum.change));
    }
    mpz_clears(sum.points, sum.change, NULL);
    return result;
}
