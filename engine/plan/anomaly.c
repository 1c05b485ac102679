#include "engine/plan/anomaly.h"

#include "base/memory.h"
#include "engine/plan/amount.h"

__extension__ typedef unsigned __int128 wide;

/* A small platform has an empty hour most nights, by chance. So an hour counts as one that they filled only
 * if each had plenty of play in it, or all had nearly the same: a standard deviation within a third of the
 * mean. */
static bool is_always_filled(const ps_plan *recent, size_t hour, uint64_t plenty) {
    wide sum = 0, squares = 0;
    uint64_t least = UINT64_MAX;
    for (size_t i = 0; i < PS_RECENT_EPOCHS; i++) {
        uint64_t minutes = recent[i].minutes_by_hour[hour];
        least = PS_MIN(least, minutes);
        sum += minutes;
        squares += (wide)minutes * minutes;
    }
    return least >= plenty || (least > 0 && 9 * (PS_RECENT_EPOCHS * squares - sum * sum) <= sum * sum);
}

static void find_empty_hours(const ps_plan *plan, const ps_plan *recent, uint64_t plenty, ps_holds *out) {
    uint32_t hours = 0;
    for (size_t hour = 0; hour < PS_EPOCH_HOURS; hour++)
        hours |= (uint32_t)(plan->minutes_by_hour[hour] == 0 && is_always_filled(recent, hour, plenty))
                 << hour;
    if (hours)
        ps_holds_add(out, (ps_hold){PS_HOLD_EMPTY_HOURS, .subject = hours});
}

static uint64_t total_minutes(const ps_plan *plan) {
    uint64_t total = 0;
    for (size_t hour = 0; hour < PS_EPOCH_HOURS; hour++)
        total += plan->minutes_by_hour[hour];
    return total;
}

static void find_odd_total(const ps_plan *plan, const ps_plan *recent, uint64_t factor, ps_holds *out) {
    uint64_t totals[PS_RECENT_EPOCHS], own = total_minutes(plan);
    for (size_t i = 0; i < PS_RECENT_EPOCHS; i++)
        totals[i] = total_minutes(&recent[i]);
    ps_sort(totals, PS_RECENT_EPOCHS, sizeof *totals, ps_compare_u64);
    uint64_t median = totals[PS_RECENT_EPOCHS / 2];
    if (own * factor < median || own > median * factor)
        ps_holds_add(out, (ps_hold){PS_HOLD_ODD_TOTAL, .found = own, .usual = median});
}

/* By scores, which a plan has whether they come from the rule or from the operator. */
static void total_score(const ps_plan *plan, mpz_t total) {
    mpz_init(total);
    for (size_t i = 0; i < plan->ranking.count; i++)
        if (!ps_outcome_is_of_game(plan->ranking.games[i].outcome))
            mpz_add(total, total, plan->ranking.games[i].score);
}

static uint64_t share_bps(const ps_ranked_game *game, const mpz_t total) {
    return game && !ps_outcome_is_of_game(game->outcome) ? ps_bps_of(game->score, total) : 0;
}

static void find_leaps(const ps_plan *plan, const ps_plan *recent, uint64_t leap_bps, ps_holds *out) {
    mpz_t totals[PS_RECENT_EPOCHS + 1];
    for (size_t i = 0; i <= PS_RECENT_EPOCHS; i++)
        total_score(i < PS_RECENT_EPOCHS ? &recent[i] : plan, totals[i]);
    for (const ps_ranked_game *game = plan->ranking.games; game < plan->ranking.games + plan->ranking.count;
         game++) {
        uint64_t own = share_bps(game, totals[PS_RECENT_EPOCHS]), highest = 0;
        for (size_t i = 0; own > leap_bps && i < PS_RECENT_EPOCHS; i++) {
            uint64_t then = share_bps(ps_ranking_find(&recent[i].ranking, game->id), totals[i]);
            highest = PS_MAX(highest, then);
        }
        if (own > highest + leap_bps)
            ps_holds_add(out, (ps_hold){PS_HOLD_LEAP, game->id, own, highest});
    }
    for (size_t i = 0; i <= PS_RECENT_EPOCHS; i++)
        mpz_clear(totals[i]);
}

void ps_find_anomalies(const ps_plan *plan, const ps_plan recent[PS_RECENT_EPOCHS], ps_anomaly_limits limits,
                       ps_holds *out) {
    if (limits.hour_minutes)
        find_empty_hours(plan, recent, limits.hour_minutes, out);
    if (limits.total_factor)
        find_odd_total(plan, recent, limits.total_factor, out);
    if (limits.leap_bps)
        find_leaps(plan, recent, limits.leap_bps, out);
}
