#include "engine/plan/anomaly.h"
#include "tests/support/unit.h"

enum { PLAYERS = 20, GAMES = 5, NIGHTS = 300 };

/* Most of a few players come each day, at any hour and for up to an hour and a half. */
static void play_a_small_day(ps_plan *day) {
    ps_plan_init(day);
    for (uint32_t game = 0; game < GAMES; game++)
        ps_ranking_add(&day->ranking, game);
    for (int player = 0; player < PLAYERS; player++) {
        uint32_t start = random_below(PS_EPOCH_MINUTES), minutes = random_below(5) ? 5 + random_below(85) : 0;
        day->ranking.games[random_below(1 + random_below(GAMES))].tally.points +=
            (uint64_t)minutes * PS_POINTS_PER_MINUTE;
        for (uint32_t minute = start; minute < PS_MIN(start + minutes, PS_EPOCH_MINUTES); minute++)
            day->minutes_by_hour[minute / 60]++;
    }
}

TEST(a_healthy_platform_of_twenty_players_is_seldom_held) {
    static ps_plan days[NIGHTS + PS_RECENT_EPOCHS];
    size_t held = 0;
    for (size_t i = 0; i < PS_COUNT(days); i++)
        play_a_small_day(&days[i]);
    for (size_t i = 0; i < NIGHTS; i++) {
        ps_buffer reasons = {0};
        ps_find_anomalies(&days[i + PS_RECENT_EPOCHS], &days[i], (ps_anomaly_limits){300, 3, 3000}, &reasons);
        held += reasons.size > 0;
        ps_buffer_free(&reasons);
    }
    assert_in_range(held, 0, NIGHTS / 20);
    for (size_t i = 0; i < PS_COUNT(days); i++)
        ps_plan_free(&days[i]);
}

RUN_TESTS(CASE(a_healthy_platform_of_twenty_players_is_seldom_held))
