#include "engine/plan/anomaly.h"

#include "base/memory.h"
#include "engine/plan/amount.h"
#include "engine/rule/rule.h"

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

/* Shares are finer than basis points here, since the rises of many small games add up. */
enum { PARTS_OF_BPS = 100000 };

static uint64_t share_of(const ps_ranked_game *game, const mpz_t total) {
    if (!game || ps_outcome_is_of_game(game->outcome))
        return 0;
    mpz_t finer;
    mpz_init(finer);
    mpz_mul_ui(finer, game->score, PARTS_OF_BPS);
    const uint64_t share = ps_bps_of(finer, total);
    mpz_clear(finer);
    return share;
}

static void find_rises(const ps_plan *plan, const ps_plan *recent, ps_anomaly_limits limits, ps_holds *out) {
    mpz_t totals[PS_RECENT_EPOCHS + 1];
    uint64_t rises = 0;
    for (size_t i = 0; i <= PS_RECENT_EPOCHS; i++)
        total_score(i < PS_RECENT_EPOCHS ? &recent[i] : plan, totals[i]);
    for (const ps_ranked_game *game = plan->ranking.games; game < plan->ranking.games + plan->ranking.count;
         game++) {
        const uint64_t own = share_of(game, totals[PS_RECENT_EPOCHS]);
        uint64_t highest = 0;
        for (size_t i = 0; own > highest && i < PS_RECENT_EPOCHS; i++) {
            const uint64_t then = share_of(ps_ranking_find(&recent[i].ranking, game->id), totals[i]);
            highest = PS_MAX(highest, then);
        }
        rises += own - PS_MIN(own, highest);
        if (limits.leap_bps && own / PARTS_OF_BPS > highest / PARTS_OF_BPS + limits.leap_bps)
            ps_holds_add(out, (ps_hold){PS_HOLD_LEAP, game->id, own / PARTS_OF_BPS, highest / PARTS_OF_BPS});
    }
    if (limits.shift_bps && rises >= limits.shift_bps * PARTS_OF_BPS)
        ps_holds_add(out, (ps_hold){PS_HOLD_SHIFT, .found = rises / PARTS_OF_BPS});
    for (size_t i = 0; i <= PS_RECENT_EPOCHS; i++)
        mpz_clear(totals[i]);
}

static uint64_t newcomer_bps(const ps_plan *plan) {
    const ps_newcomers all = ps_find_newcomers(&plan->ranking, &plan->rule);
    return all.newcomer_points ? (uint64_t)((wide)all.newcomer_points * PS_BPS_WHOLE /
                                            (all.newcomer_points + all.proven_points))
                               : 0;
}

static void find_surge(const ps_plan *plan, const ps_plan *recent, uint64_t leap_bps, ps_holds *out) {
    uint64_t parts[PS_RECENT_EPOCHS];
    bool known = plan->ranking.tells_newcomers;
    for (size_t i = 0; i < PS_RECENT_EPOCHS; i++) {
        known &= recent[i].ranking.tells_newcomers;
        parts[i] = newcomer_bps(&recent[i]);
    }
    ps_sort(parts, PS_RECENT_EPOCHS, sizeof *parts, ps_compare_u64);
    if (known && newcomer_bps(plan) >= parts[PS_RECENT_EPOCHS / 2] + leap_bps)
        ps_holds_add(out, (ps_hold){PS_HOLD_NEWCOMERS, .found = newcomer_bps(plan),
                                    .usual = parts[PS_RECENT_EPOCHS / 2]});
}

void ps_find_anomalies(const ps_plan *plan, const ps_plan recent[PS_RECENT_EPOCHS], ps_anomaly_limits limits,
                       ps_holds *out) {
    if (limits.hour_minutes)
        find_empty_hours(plan, recent, limits.hour_minutes, out);
    if (limits.total_factor)
        find_odd_total(plan, recent, limits.total_factor, out);
    if (limits.leap_bps || limits.shift_bps)
        find_rises(plan, recent, limits, out);
    if (limits.newcomer_leap_bps)
        find_surge(plan, recent, limits.newcomer_leap_bps, out);
}
