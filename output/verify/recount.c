#include "output/verify/recount.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "aggregate/tally_epoch.h"
#include "base/memory.h"
#include "engine/plan/amount.h"
#include "engine/rule/counter.h"
#include "engine/rule/settings.h"

typedef struct {
    const ps_rule *rule;
    const ps_vault *vault;
    ps_counter *counter;
    ps_pair_observer observer;
    ps_pair *pairs; /* Of the player at hand. */
    size_t count;
    uint64_t players_by_outcome[PS_PAIR_OUTCOMES];
    ps_string_set self_players;
    uint64_t proven_players;
} recount;

static bool take_number(ps_slice *rest, uint64_t highest, uint64_t *number) {
    ps_slice cell;
    return ps_slice_split(rest, ',', &cell) && ps_parse_u64(cell, number) && *number <= highest;
}

/* Who a player is cannot be known here, so the lists and self-play are taken as the audit states them. */
static ps_outcome stated_player_outcome(ps_pair pair) {
    return pair.outcome == PS_EXCLUDED_PLAYER || pair.outcome == PS_NOT_ELIGIBLE ? pair.outcome : PS_COUNTED;
}

static const char *pair_fault(const recount *all, ps_pair pair) {
    const ps_outcome due =
        ps_pair_outcome(all->rule, ps_game_outcome(all->rule, all->vault, pair.game),
                        stated_player_outcome(pair), pair.outcome == PS_SELF_PLAY, pair.minutes);
    if (due == PS_NOT_ELIGIBLE && !all->rule->needs_eligibility)
        return "a player is not eligible, although the rule has no such list";
    if (due == pair.outcome)
        return NULL;
    if (ps_outcome_is_of_game(due) || ps_outcome_is_of_game(pair.outcome))
        return "its reason does not agree with the registry";
    return pair.outcome == PS_SELF_PLAY ? "self-play is dropped, although the rule counts it"
                                        : "its reason does not agree with rule.min_minutes";
}

/* When the minutes were played cannot be known here, but how many there are bounds how they can have been
 * shared. */
static const char *sharing_fault(recount *all) {
    const ps_pair *first = all->pairs, *end = first + all->count;
    uint64_t counted = 0, total = 0, longest = 0;
    for (const ps_pair *pair = first; pair < end; pair++)
        counted += pair->outcome == PS_COUNTED;
    const uint64_t holders = all->rule->share_minutes ? PS_MAX(counted, 1) : 1;
    for (const ps_pair *pair = first; pair < end; pair++) {
        const uint64_t minutes = pair->outcome == PS_COUNTED ? pair->minutes : 0;
        if (pair->standing != first->standing)
            return "a player is proven in one game but not in another";
        if (pair->shared > minutes * PS_POINTS_PER_MINUTE ||
            pair->shared < minutes * (PS_POINTS_PER_MINUTE / holders))
            return "its shared points do not agree with its minutes";
        total += pair->shared;
        longest = PS_MAX(longest, minutes);
    }
    if (all->rule->share_minutes && (total > (uint64_t)PS_EPOCH_MINUTES * PS_POINTS_PER_MINUTE ||
                                     total + longest * (holders - 1) < longest * PS_POINTS_PER_MINUTE))
        return "a player's shared points do not add up to minutes of one day";
    all->proven_players += first->standing != 0;
    return all->rule->proven_days == 0 && all->proven_players > all->rule->proven_players.size
               ? "more players are proven than the manifest says its list has"
               : NULL;
}

static const char *finish_player(recount *all) {
    ps_outcome known = PS_UNREGISTERED;
    const ps_address *wallet = NULL;
    for (const ps_pair *pair = all->pairs; pair < all->pairs + all->count; pair++) {
        if (ps_outcome_is_of_game(pair->outcome))
            continue;
        const ps_outcome own = stated_player_outcome(*pair);
        if (known != PS_UNREGISTERED && own != known)
            return "a list drops a player in one game but not in another";
        known = own;
        const ps_address *creator = &ps_vault_game(all->vault, pair->game)->creator;
        if (pair->outcome == PS_SELF_PLAY && wallet && !ps_address_equal(*wallet, *creator))
            return "one player is taken for two creators";
        wallet = pair->outcome == PS_SELF_PLAY ? creator : wallet;
    }
    size_t creators = all->self_players.count;
    if (wallet &&
        ps_string_set_add(&all->self_players, (ps_slice){(const char *)wallet, sizeof *wallet}) < creators)
        return "two players are taken for one creator";
    all->players_by_outcome[known]++;
    if (all->players_by_outcome[PS_EXCLUDED_PLAYER] > all->rule->excluded_players.size ||
        (all->rule->needs_eligibility &&
         all->players_by_outcome[PS_COUNTED] > all->rule->eligible_players.size))
        return "more players are on a list than the manifest says it has";
    const char *fault = ps_rule_is_fair(all->rule) ? sharing_fault(all) : NULL;
    if (fault)
        return fault;
    ps_counter_add(all->counter, all->pairs, all->count);
    all->observer.visit(all->observer.context, NULL, all->pairs, all->count);
    all->count = 0;
    return NULL;
}

static const char *take_pair(recount *all, ps_slice row, uint64_t *player) {
    uint64_t number, game, minutes;
    if (!take_number(&row, UINT64_MAX, &number) || !take_number(&row, UINT32_MAX, &game) ||
        !take_number(&row, PS_EPOCH_MINUTES, &minutes) || minutes == 0)
        return "it is malformed";
    ps_pair pair = {.game = (uint32_t)game, .minutes = (uint16_t)minutes};
    ps_slice reason = row;
    uint64_t shared = 0, proven = 1;
    if (ps_rule_is_fair(all->rule) &&
        !(ps_slice_split(&row, ',', &reason) && take_number(&row, UINT32_MAX, &shared) &&
          take_number(&row, 1, &proven)))
        return "it is malformed";
    while (pair.outcome < PS_PAIR_OUTCOMES && !ps_slice_is(reason, ps_outcome_name(pair.outcome)))
        pair.outcome++;
    pair.shared =
        (uint32_t)(ps_rule_is_fair(all->rule) || pair.outcome != PS_COUNTED ? shared
                                                                            : minutes * PS_POINTS_PER_MINUTE);
    pair.standing = proven ? PS_PROVEN : 0;
    const char *fault = number != *player && all->count ? finish_player(all) : NULL;
    *player = number;
    if (fault || pair.outcome == PS_PAIR_OUTCOMES || (all->count && all->pairs[all->count - 1].game >= game))
        return fault ? fault : "its reason is unknown, or its game is out of order";
    *PS_APPEND(all->pairs, all->count) = pair;
    return pair_fault(all, pair);
}

ps_status ps_recount_audit(ps_slice text, const ps_rule *rule, const ps_vault *vault,
                           size_t most_unregistered, ps_audit *audit, ps_tally *tally, ps_error *error) {
    recount all = {.rule = rule,
                   .vault = vault,
                   .counter = ps_counter_create(rule, vault, most_unregistered),
                   .observer = ps_audit_observer(audit)};
    const char *fault = NULL;
    uint64_t line = 0, player = 0;
    for (ps_slice row; !fault && ps_slice_split(&text, '\n', &row);)
        fault = ++line == 1 ? NULL : take_pair(&all, row, &player);
    fault = fault || all.count == 0 ? fault : finish_player(&all);
    ps_counter_finish(all.counter, tally);
    ps_string_set_free(&all.self_players);
    free(all.pairs);
    return fault ? ps_fail(error, PS_FAILED, "audit.csv, line %" PRIu64 ": %s", line, fault) : PS_OK;
}

static void skip_cell(ps_slice *rest) {
    size_t at = 0;
    for (bool quoted = false; at < rest->size && (quoted || rest->data[at] != ','); at++)
        quoted ^= rest->data[at] == '"';
    *rest = ps_slice_from(*rest, PS_MIN(at + 1, rest->size));
}

static bool take_game(ps_slice *text, ps_ranking *scores) {
    uint64_t id, counts[3] = {0};
    ps_slice row, score;
    if (!take_number(text, UINT32_MAX, &id) || (scores->count && scores->games[scores->count - 1].id >= id))
        return false;
    skip_cell(text);
    if (!ps_slice_split(text, '\n', &row))
        return false;
    for (size_t i = 0; i < PS_COUNT(counts); i++)
        counts[i] = take_number(&row, UINT64_C(1) << 48, &counts[i]) ? counts[i] : 0;
    ps_ranked_game *game = ps_ranking_add(scores, (uint32_t)id);
    game->tally = (ps_game_tally){.pairs = {[PS_COUNTED] = counts[2], [PS_TOO_SHORT] = counts[0] - counts[2]},
                                  .minutes = {counts[1]}};
    if (counts[2] > counts[0] || !ps_slice_split(&row, ',', &score) || !ps_amount_parse(score, game->score))
        return false;
    /* Past the rank, the weight and the reason come the fair rule's three. */
    uint64_t later[6] = {0};
    for (size_t i = 0; i < PS_COUNT(later); i++)
        later[i] = take_number(&row, UINT64_C(1) << 56, &later[i]) ? later[i] : 0;
    game->tally.newcomers = later[3];
    game->tally.newcomer_points = later[4];
    game->tally.points = mpz_get_ui(game->score) + later[5];
    return later[3] <= counts[2] && later[4] <= game->tally.points;
}

ps_status ps_recount_games(ps_slice text, ps_ranking *scores, ps_error *error) {
    ps_slice header;
    ps_slice_split(&text, '\n', &header);
    while (text.size)
        if (!take_game(&text, scores))
            return ps_fail(error, PS_FAILED, "games.csv: a row near number %zu is malformed or out of order",
                           scores->count + 1);
    return PS_OK;
}
