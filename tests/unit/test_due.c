#include "base/calendar.h"
#include "tests/support/unit.h"
#include "workflow/night/due.h"

enum { DAY = PS_EPOCH_SECONDS, GRACE = 1800 };

TEST(the_range_follows_the_schedule_the_chain_and_the_grace) {
    static const struct {
        int64_t genesis;
        int64_t now;
        uint32_t last_settled;
        ps_schedule schedule;
        ps_epoch_range range;
    } cases[] = {{0, 10 * DAY + GRACE, 0, {0}, {9, 10}},   {0, 10 * DAY + GRACE - 1, 0, {0}, {9, 9}},
                 {0, 10 * DAY + GRACE, 5, {0}, {6, 10}},   {0, 10 * DAY + GRACE, 5, {true, 2}, {2, 10}},
                 {7200, 10 * DAY + GRACE, 0, {0}, {8, 9}}, {DAY, 100, 0, {0}, {0, 0}}};
    for (size_t i = 0; i < PS_COUNT(cases); i++) {
        uint32_t settled = cases[i].last_settled;
        const ps_vault vault = {
            .timestamp = cases[i].now, .settled_epochs = &settled, .settled_count = settled > 0};
        const ps_epoch_range range = ps_find_due_range(&vault, cases[i].genesis, GRACE, cases[i].schedule);
        assert_int_equal(range.first, cases[i].range.first);
        assert_int_equal(range.end, cases[i].range.end);
    }
}

TEST(an_epoch_in_the_range_is_due_until_it_is_settled_or_skipped) {
    static const struct {
        uint32_t epoch;
        ps_stage stage;
        bool due;
    } cases[] = {{4, PS_STAGE_OPEN, false},  {5, PS_STAGE_OPEN, true},     {6, PS_STAGE_PLANNED, true},
                 {6, PS_STAGE_SENT, true},   {6, PS_STAGE_SKIPPED, false}, {6, PS_STAGE_SETTLED, false},
                 {6, PS_STAGE_SWEPT, false}, {7, PS_STAGE_OPEN, false}};
    for (size_t i = 0; i < PS_COUNT(cases); i++)
        assert_int_equal(ps_is_due((ps_epoch_range){5, 7}, cases[i].epoch, cases[i].stage), cases[i].due);
}

#define TAIL .end_time = DAY, .tail_minutes = 15

TEST(an_epoch_waits_for_what_the_settings_name) {
    static const struct {
        ps_readiness_facts facts;
        ps_readiness readiness;
    } cases[] = {{{TAIL, .latest_time = DAY}, PS_AWAITS_ANY_ROW},
                 {{TAIL, .rows = 1, .latest_time = DAY - 901}, PS_AWAITS_LAST_ROWS},
                 {{TAIL, .rows = 1, .latest_time = DAY - 900}, PS_READY},
                 {{.end_time = DAY, .rows = 1}, PS_READY},
                 {{TAIL, .rows = 1, .ready_file = PS_FILE_THERE}, PS_READY},
                 {{TAIL, .rows = 1, .latest_time = DAY, .ready_file = PS_FILE_MISSING}, PS_AWAITS_READY_FILE},
                 {{TAIL, .ready_file = PS_FILE_THERE}, PS_AWAITS_ANY_ROW},
                 {{TAIL, .rows = 1, .latest_time = DAY, .shortfall = {15, 1, 90}, .later_players = 2},
                  PS_AWAITS_LAST_PLAYERS},
                 {{TAIL, .rows = 1, .shortfall = {15, 1, 90}, .later_players = 31}, PS_READY_IN_DOUBT},
                 {{TAIL, .rows = 1, .shortfall = {15, 1, 90}, .out_of_patience = true}, PS_READY_IN_DOUBT},
                 {{TAIL, .weights = PS_FILE_THERE}, PS_READY},
                 {{TAIL, .weights = PS_FILE_MISSING, .ready_file = PS_FILE_MISSING}, PS_AWAITS_WEIGHTS},
                 {{TAIL, .weights = PS_FILE_THERE, .ready_file = PS_FILE_MISSING}, PS_AWAITS_READY_FILE}};
    for (size_t i = 0; i < PS_COUNT(cases); i++)
        if (ps_judge_readiness(&cases[i].facts) != cases[i].readiness)
            fail_msg("case %zu gives %d", i, ps_judge_readiness(&cases[i].facts));
}

RUN_TESTS(CASE(the_range_follows_the_schedule_the_chain_and_the_grace),
          CASE(an_epoch_in_the_range_is_due_until_it_is_settled_or_skipped),
          CASE(an_epoch_waits_for_what_the_settings_name))
