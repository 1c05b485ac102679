#include <stdlib.h>
#include <string.h>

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
        mpz_ptr score = day->ranking.games[random_below(1 + random_below(GAMES))].score;
        mpz_add_ui(score, score, minutes);
        for (uint32_t minute = start; minute < PS_MIN(start + minutes, PS_EPOCH_MINUTES); minute++)
            day->minutes_by_hour[minute / 60]++;
    }
}

/* The nights, of NIGHTS, that are held for that kind once `spoil` has been at them. */
static size_t count_held(void (*spoil)(ps_plan *day), ps_hold_kind kind) {
    static ps_plan days[NIGHTS + PS_RECENT_EPOCHS];
    size_t held = 0;
    for (size_t i = 0; i < PS_COUNT(days); i++)
        play_a_small_day(&days[i]);
    for (size_t i = 0; i < NIGHTS; i++) {
        ps_plan day;
        ps_holds holds = {0};
        play_a_small_day(&day);
        spoil(&day);
        ps_find_anomalies(&day, &days[i], (ps_anomaly_limits){300, 3, 3000, 0, 0}, &holds);
        for (size_t j = 0; j < holds.count; j++)
            held += holds.items[j].kind == kind;
        free(holds.items);
        ps_plan_free(&day);
    }
    for (size_t i = 0; i < PS_COUNT(days); i++)
        ps_plan_free(&days[i]);
    return held;
}

static void leave_alone(ps_plan *day) {
    (void)day;
}

static void lose_most_of_the_export(ps_plan *day) {
    memset(day->minutes_by_hour + 2, 0, sizeof day->minutes_by_hour - 2 * sizeof *day->minutes_by_hour);
}

static void farm_the_last_game(ps_plan *day) {
    mpz_add_ui(day->ranking.games[GAMES - 1].score, day->ranking.games[GAMES - 1].score, 5000);
}

TEST(a_healthy_platform_of_twenty_players_is_seldom_held) {
    assert_in_range(count_held(leave_alone, PS_HOLD_EMPTY_HOURS) +
                        count_held(leave_alone, PS_HOLD_ODD_TOTAL) + count_held(leave_alone, PS_HOLD_LEAP),
                    0, NIGHTS / 20);
}

TEST(its_short_exports_and_its_farms_are_nearly_always_held) {
    assert_in_range(count_held(lose_most_of_the_export, PS_HOLD_ODD_TOTAL), NIGHTS * 19 / 20, NIGHTS);
    assert_in_range(count_held(farm_the_last_game, PS_HOLD_LEAP), NIGHTS * 19 / 20, NIGHTS);
}

TEST(an_empty_hour_is_held_where_it_was_always_filled) {
    ps_plan usual[PS_RECENT_EPOCHS] = {0}, day = {0};
    ps_holds holds = {0};
    for (size_t i = 0; i < PS_RECENT_EPOCHS; i++) {
        usual[i].minutes_by_hour[3] = 300 + 1000 * i;
        usual[i].minutes_by_hour[4] = 20;
        usual[i].minutes_by_hour[5] = 1 + 40 * i;
    }
    ps_find_anomalies(&day, usual, (ps_anomaly_limits){.hour_minutes = 300}, &holds);
    assert_int_equal(holds.count, 1);
    assert_int_equal(holds.items->subject, 1 << 3 | 1 << 4);
    free(holds.items);
}

RUN_TESTS(CASE(its_short_exports_and_its_farms_are_nearly_always_held),
          CASE(an_empty_hour_is_held_where_it_was_always_filled),
          CASE(a_healthy_platform_of_twenty_players_is_seldom_held))
