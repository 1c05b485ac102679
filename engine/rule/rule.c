#include "engine/rule/rule.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "engine/rule/settings.h"
#include "engine/vault/vault.h"

/* Step 1: drop a pair for its game, for its player, or as the creator's own play. */

ps_outcome ps_game_outcome(const ps_rule *rule, const ps_vault *vault, uint32_t id) {
    const ps_game *game = ps_vault_game(vault, id);
    if (!game)
        return PS_UNREGISTERED;
    if (game->hidden && !rule->pay_hidden)
        return PS_HIDDEN;
    return ps_rule_excludes_game(rule, id) ? PS_EXCLUDED_GAME : PS_COUNTED;
}

ps_outcome ps_player_outcome(const ps_rule *rule, ps_player player) {
    if (ps_player_list_has(&rule->excluded_players, player))
        return PS_EXCLUDED_PLAYER;
    if (rule->needs_eligibility && !ps_player_list_has(&rule->eligible_players, player))
        return PS_NOT_ELIGIBLE;
    return PS_COUNTED;
}

static ps_outcome drop_unwanted(const ps_rule *rule, ps_outcome of_game, ps_outcome of_player,
                                bool by_creator) {
    if (of_game != PS_COUNTED)
        return of_game;
    if (of_player != PS_COUNTED)
        return of_player;
    return by_creator && !rule->count_self_play ? PS_SELF_PLAY : PS_COUNTED;
}

/* Step 2: drop a pair that is too short. */

ps_outcome ps_pair_outcome(const ps_rule *rule, ps_outcome of_game, ps_outcome of_player, bool by_creator,
                           uint32_t minutes) {
    const ps_outcome outcome = drop_unwanted(rule, of_game, of_player, by_creator);
    return outcome == PS_COUNTED && minutes < rule->min_minutes ? PS_TOO_SHORT : outcome;
}

/* Step 3: share each minute among the games that were played in it. Then cap each pair, and add the bonus. */

static void share_among(ps_play play, ps_pair *pairs) {
    uint32_t holders[PS_EPOCH_MINUTES];
    const ps_run *end = play.runs + play.run_count;
    for (const ps_run *run = play.runs; run < end; run++)
        memset(holders + run->first, 0, (run->last + 1U - run->first) * sizeof *holders);
    ps_pair *pair = pairs;
    for (const ps_run *run = play.runs; run < end; run++) {
        pair += run->game != pair->game;
        pair->shared = 0;
        for (uint32_t minute = run->first; pair->outcome == PS_COUNTED && minute <= run->last; minute++)
            holders[minute]++;
    }
    pair = pairs;
    for (const ps_run *run = play.runs; run < end; run++) {
        pair += run->game != pair->game;
        for (uint32_t minute = run->first; pair->outcome == PS_COUNTED && minute <= run->last; minute++)
            pair->shared +=
                holders[minute] > 1 ? PS_POINTS_PER_MINUTE / holders[minute] : PS_POINTS_PER_MINUTE;
    }
}

void ps_rule_share_minutes(const ps_rule *rule, const ps_plays *plays, ps_judged *judged) {
    for (ps_pair *pair = judged->pairs; pair < judged->pairs + judged->starts[plays->count]; pair++)
        pair->shared = pair->outcome == PS_COUNTED ? PS_POINTS_PER_MINUTE * pair->minutes : 0;
    for (size_t i = 0; rule->share_minutes && i < plays->count; i++)
        if (judged->starts[i + 1] - judged->starts[i] > 1)
            share_among(ps_play_at(plays, i), judged->pairs + judged->starts[i]);
}

uint64_t ps_points_over_cap(const ps_rule *rule, const ps_pair *pair) {
    return pair->shared - PS_MIN(pair->shared, (uint64_t)PS_POINTS_PER_MINUTE * rule->cap_minutes);
}

static uint64_t credit_of(const ps_rule *rule, const ps_pair *pair) {
    return pair->outcome != PS_COUNTED ? 0
                                       : pair->shared - ps_points_over_cap(rule, pair) +
                                             (uint64_t)PS_POINTS_PER_MINUTE * rule->bonus_minutes;
}

/* Step 4: scale down a player whose credit in all games is over the budget. */

void ps_rule_score_players(const ps_rule *rule, ps_pair *pairs, size_t count) {
    const uint64_t budget = (uint64_t)PS_POINTS_PER_MINUTE * rule->budget_minutes;
    uint64_t totals[PS_PLAY_BATCH];
    for (const ps_pair *pair = pairs; pair < pairs + count; pair++)
        totals[pair->player] = 0;
    for (ps_pair *pair = pairs; pair < pairs + count; pair++) {
        pair->points = credit_of(rule, pair);
        totals[pair->player] += pair->points;
    }
    for (ps_pair *pair = pairs; pair < pairs + count; pair++)
        if (budget && totals[pair->player] > budget)
            pair->points = pair->points * budget / totals[pair->player];
}

ps_adjustments ps_rule_adjustments(const ps_rule *rule, const ps_game_tally *tally) {
    const uint64_t bonus = PS_POINTS_PER_MINUTE * tally->pairs[PS_COUNTED] * rule->bonus_minutes;
    const uint64_t credit = PS_POINTS_PER_MINUTE * tally->minutes[PS_COUNTED] - tally->points_shared_away -
                            tally->points_over_cap + bonus;
    return (ps_adjustments){bonus, credit - tally->points};
}

/* Step 4a: a player is proven by the list, or by enough days. All others are newcomers. */

bool ps_is_proven(const ps_rule *rule, ps_player player, uint32_t days_seen) {
    return (rule->proven_days > 0 && days_seen >= rule->proven_days) ||
           ps_player_list_has(&rule->proven_players, player);
}

/* Step 4b: scale down the newcomers' points to their greatest part of the day. */

static uint64_t scaled(uint64_t value, uint64_t factor, uint64_t divisor) {
    __extension__ const unsigned __int128 result = (unsigned __int128)value * factor / divisor;
    return result > UINT64_MAX ? UINT64_MAX : (uint64_t)result;
}

static uint64_t removed_from(const ps_newcomers *all, const ps_game_tally *tally) {
    return all->newcomer_points > all->allowed_points
               ? tally->newcomer_points -
                     scaled(tally->newcomer_points, all->allowed_points, all->newcomer_points)
               : 0;
}

ps_newcomers ps_find_newcomers(const ps_ranking *ranking, const ps_rule *rule) {
    ps_newcomers all = {0};
    for (size_t i = 0; i < ranking->count; i++) {
        all.newcomer_points += ranking->games[i].tally.newcomer_points;
        all.proven_points += ranking->games[i].tally.points - ranking->games[i].tally.newcomer_points;
    }
    all.step = !rule->limits_newcomers ? PS_NEWCOMERS_UNLIMITED
               : !rule->has_proven_list && ranking->history_epochs < PS_LEAST_HISTORY_EPOCHS
                   ? PS_TOO_LITTLE_HISTORY
               : all.proven_points == 0 ? PS_NOBODY_PROVEN
                                        : PS_NEWCOMERS_LIMITED;
    const uint64_t limit = all.step == PS_NEWCOMERS_LIMITED ? scaled(all.proven_points, rule->newcomer_bps,
                                                                     PS_BPS_WHOLE - rule->newcomer_bps)
                                                            : UINT64_MAX;
    all.allowed_points = PS_MIN(limit, all.newcomer_points);
    for (size_t i = 0; i < ranking->count; i++)
        all.removed_points += removed_from(&all, &ranking->games[i].tally);
    return all;
}

/* Step 5: a game's score is the sum of its points. Drop it without a score, or with too few players. */

static ps_outcome drop_unscored(const ps_ranked_game *game, const ps_rule *rule, const ps_vault *vault) {
    const ps_outcome of_game = ps_game_outcome(rule, vault, game->id);
    return of_game == PS_COUNTED && mpz_sgn(game->score) == 0 ? PS_NO_SCORE : of_game;
}

static void score_game(ps_ranked_game *game, const ps_newcomers *newcomers, const ps_rule *rule,
                       const ps_vault *vault) {
    const ps_game_tally *tally = &game->tally;
    mpz_set_ui(game->score, tally->points - removed_from(newcomers, tally));
    game->outcome = drop_unscored(game, rule, vault);
    if (game->outcome == PS_COUNTED && tally->pairs[PS_COUNTED] < rule->min_players)
        game->outcome = PS_TOO_FEW_PLAYERS;
}

/* Step 6: keep the highest scores. On a tie, the lower id wins. */

static int best_first(const void *left, const void *right) {
    const ps_ranked_game *a = *(const ps_ranked_game *const *)left,
                         *b = *(const ps_ranked_game *const *)right;
    int order = mpz_cmp(b->score, a->score);
    return order ? order : PS_ORDER(a->id, b->id);
}

void ps_points_to_pass(mpz_t points, const ps_ranked_game *game, const ps_ranked_game *other) {
    mpz_sub(points, other->score, game->score);
    mpz_add_ui(points, points, game->id > other->id);
}

const ps_ranked_game **ps_ranking_order(const ps_ranking *ranking, size_t *count) {
    const ps_ranked_game **order = ps_alloc(ranking->count, sizeof(const ps_ranked_game *));
    *count = 0;
    for (size_t i = 0; i < ranking->count; i++)
        if (ranking->games[i].outcome == PS_COUNTED || ranking->games[i].outcome == PS_BELOW_CUT)
            order[(*count)++] = &ranking->games[i];
    ps_sort(order, *count, sizeof(const ps_ranked_game *), best_first);
    return order;
}

/* Returns how many are kept. */
static size_t cut(ps_ranking *ranking, const ps_ranked_game **order, size_t count, const ps_rule *rule) {
    for (size_t i = 0; i < count; i++) {
        ps_ranked_game *game = &ranking->games[order[i] - ranking->games];
        game->rank = (uint32_t)i + 1;
        game->outcome = i < rule->max_games ? PS_COUNTED : PS_BELOW_CUT;
    }
    return PS_MIN(count, rule->max_games);
}

/* Step 7: a weight is the score, up to a cap that keeps each game within its greatest share. */

/* Finds the cap C for scores that are best first. Between two neighbouring scores, `capped` games weigh C
 * and the rest weigh their score, so the condition is linear: C * (10000 - bps * capped) <= bps * rest. */
static bool find_cap(mpz_t cap, const ps_ranked_game **kept, size_t count, uint32_t max_share_bps) {
    mpz_t rest;
    mpz_init(rest);
    for (size_t i = 0; i < count; i++)
        mpz_add(rest, rest, kept[i]->score);
    bool found = false;
    for (size_t capped = 1; capped <= count && !found; capped++) {
        mpz_srcptr highest = kept[capped - 1]->score, lowest = kept[PS_MIN(capped, count - 1)]->score;
        mpz_sub(rest, rest, highest);
        mpz_set(cap, highest);
        if (max_share_bps * capped < PS_BPS_WHOLE) {
            mpz_mul_ui(cap, rest, max_share_bps);
            mpz_fdiv_q_ui(cap, cap, PS_BPS_WHOLE - max_share_bps * capped);
            if (mpz_cmp(cap, highest) > 0)
                mpz_set(cap, highest);
        }
        found = mpz_cmp(cap, lowest) >= 0;
    }
    if (!found)
        mpz_set(cap, kept[count - 1]->score);
    mpz_clear(rest);
    return found;
}

static void cut_and_cap(ps_ranking *ranking, const ps_rule *rule) {
    size_t count;
    const ps_ranked_game **order = ps_ranking_order(ranking, &count);
    const size_t kept = cut(ranking, order, count, rule);
    mpz_t cap;
    mpz_init(cap);
    ranking->cap_unmet = kept > 0 && !find_cap(cap, order, kept, rule->max_share_bps);
    for (ps_ranked_game *game = ranking->games; game < ranking->games + ranking->count; game++)
        if (game->outcome == PS_COUNTED)
            mpz_set(game->weight, mpz_cmp(game->score, cap) < 0 ? game->score : cap);
    mpz_clear(cap);
    free(order);
}

void ps_rank_tally(ps_ranking *ranking, const ps_tally *tally, const ps_rule *rule, const ps_vault *vault) {
    for (size_t i = 0; i < tally->game_count; i++)
        ps_ranking_add(ranking, tally->games[i].id)->tally = tally->games[i].tally;
    ranking->history_epochs = tally->standings.history_epochs;
    ranking->tells_newcomers = ps_rule_is_fair(rule) || rule->tells_newcomers;
    const ps_newcomers newcomers = ps_find_newcomers(ranking, rule);
    for (size_t i = 0; i < ranking->count; i++)
        score_game(&ranking->games[i], &newcomers, rule, vault);
    cut_and_cap(ranking, rule);
}

void ps_rank_scores(ps_ranking *ranking, const ps_ranking *scores, const ps_rule *rule,
                    const ps_vault *vault) {
    for (size_t i = 0; i < scores->count; i++) {
        ps_ranked_game *game = ps_ranking_add(ranking, scores->games[i].id);
        mpz_set(game->score, scores->games[i].score);
        game->outcome = drop_unscored(game, rule, vault);
    }
    cut_and_cap(ranking, rule);
}
