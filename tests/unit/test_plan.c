#include <stdlib.h>

#include "engine/plan/amount.h"
#include "engine/plan/planner.h"
#include "engine/rule/counter.h"
#include "output/bundle/audit.h"
#include "output/bundle/tables.h"
#include "tests/support/unit.h"

enum { GAMES = 4, HIGHEST_SCORE = 7 };

static void make_vault(ps_vault *vault) {
    ps_vault_init(vault);
    vault->timestamp = 2 * (int64_t)PS_EPOCH_SECONDS;
    mpz_set_ui(vault->balance_wei, 250);
    mpz_set_ui(vault->reserved_wei, 50);
    for (uint32_t id = 0; id < GAMES; id++)
        *PS_APPEND(vault->games, vault->game_count) = (ps_game){.id = id, .title = ps_format("=%u", id)};
}

/* Step 7, by trying every value. 0 if none will do. */
static unsigned cap_by_search(const unsigned *scores, unsigned bps) {
    unsigned lowest = HIGHEST_SCORE, highest = 0, best = 0;
    for (size_t i = 0; i < GAMES; i++) {
        lowest = PS_MIN(lowest, scores[i]);
        highest = PS_MAX(highest, scores[i]);
    }
    for (unsigned cap = lowest; cap <= highest; cap++) {
        unsigned sum = 0;
        for (size_t i = 0; i < GAMES; i++)
            sum += PS_MIN(scores[i], cap);
        best = cap * 10000 <= bps * sum ? cap : best;
    }
    return best;
}

TEST(the_share_cap_is_right_for_every_small_case) {
    const unsigned caps[] = {1, 2499, 2500, 2501, 3000, 3333, 3334, 4000, 5000, 7000, 10000};
    ps_vault vault;
    make_vault(&vault);
    for (unsigned trial = 0; trial < 7 * 7 * 7 * 7 * PS_COUNT(caps); trial++) {
        unsigned scores[GAMES], rest = trial, lowest = HIGHEST_SCORE;
        ps_ranking given = {0}, ranked = {0};
        for (uint32_t i = 0; i < GAMES; i++, rest /= HIGHEST_SCORE) {
            scores[i] = rest % HIGHEST_SCORE + 1;
            lowest = PS_MIN(lowest, scores[i]);
            mpz_set_ui(ps_ranking_add(&given, i)->score, scores[i]);
        }
        ps_rank_scores(&ranked, &given, &(ps_rule){.max_games = GAMES, .max_share_bps = caps[rest]}, &vault);
        unsigned cap = cap_by_search(scores, caps[rest]);
        assert_int_equal(ranked.cap_unmet, cap == 0);
        for (size_t i = 0; i < GAMES; i++)
            assert_int_equal(mpz_get_ui(ranked.games[i].weight), PS_MIN(scores[i], cap ? cap : lowest));
        ps_ranking_free(&given);
        ps_ranking_free(&ranked);
    }
    ps_vault_free(&vault);
}

TEST(a_plan_divides_what_is_free_and_survives_the_store_s_codec) {
    ps_vault vault;
    ps_payout payout;
    ps_plan plan, copy;
    ps_tally tally;
    ps_error error;
    ps_buffer text = {0};
    ps_rule rule = {.cap_minutes = 120, .budget_minutes = 100, .max_games = 200, .max_share_bps = 10000};
    make_vault(&vault);
    ps_payout_init(&payout);
    ps_plan_init(&plan);
    ps_plan_init(&copy);
    ps_counter *counter = ps_counter_create(&rule, &vault, PS_MOST_UNREGISTERED);
    ps_counter_add(counter,
                   (ps_pair[]){{1, 500, .shared = 500000, .outcome = PS_COUNTED},
                               {2, 60, .shared = 60000, .outcome = PS_COUNTED},
                               {3, 9, .outcome = PS_SELF_PLAY}},
                   3);
    ps_counter_finish(counter, &tally);
    assert_int_equal(ps_plan_make(&plan, &(ps_request){1, 0, &rule, &payout, NULL, NULL, 1}, &vault,
                                  vault.reserved_wei, &tally, NULL, &error),
                     PS_OK);
    ps_encode(ps_plan_codec, &plan, &text);
    assert_true(ps_decode(ps_plan_codec, ps_buffer_slice(&text), &copy));
    ps_buffer_clear(&text);
    ps_write_games_csv(&copy, &text);
    assert_contains(text.data, "\n1,\"'=1\",1,500,1,66666,1,66666,\n2,\"'=2\",1,60,1,33333,2,33333,\n3,\"'="
                               "3\",1,9,0,0,,0,no_score\n");
    assert_string_equal(ps_big_text(copy.ranking.games[0].share_wei).text, "100");
    rule.cap_minutes = 121;
    assert_int_equal(ps_plan_check_request(&copy, &(ps_request){1, 0, &rule, &payout, NULL, NULL, 1}, &error),
                     PS_REFUSED);
    assert_contains(error.message, "rule.cap_minutes was 120 and is 121");
    ps_tally_free(&tally);
    ps_buffer_free(&text);
    ps_plan_free(&plan);
    ps_plan_free(&copy);
    ps_payout_free(&payout);
    ps_vault_free(&vault);
}

TEST(the_amount_follows_the_payout_settings) {
    /* Free, keep, bps, max, sharing, and the amount. */
    const long cases[][6] = {{1000, 100, 5000, -1, 1, 450},  {1000, 100, 5000, 7, 1, 7},
                             {1000, 100, 10000, -1, 7, 128}, {50, 100, 10000, -1, 1, 0},
                             {-5, 0, 10000, -1, 1, 0},       {9, 0, 3333, -1, 2, 2}};
    ps_payout payout;
    mpz_t free_wei, amount_wei;
    ps_payout_init(&payout);
    mpz_inits(free_wei, amount_wei, NULL);
    for (size_t i = 0; i < PS_COUNT(cases); i++) {
        mpz_set_si(free_wei, cases[i][0]);
        mpz_set_si(payout.keep_wei, cases[i][1]);
        payout.bps = (uint32_t)cases[i][2];
        payout.has_max = cases[i][3] >= 0;
        mpz_set_si(payout.max_wei, cases[i][3]);
        ps_payout_amount(amount_wei, &payout, free_wei, (uint32_t)cases[i][4]);
        assert_int_equal(mpz_get_si(amount_wei), cases[i][5]);
    }
    mpz_clears(free_wei, amount_wei, NULL);
    ps_payout_free(&payout);
}

TEST(the_audit_file_is_sorted_by_content) {
    ps_pair pairs[] = {{2, 5, .outcome = PS_COUNTED},
                       {4000000000, 1, .outcome = PS_TOO_SHORT},
                       {2, 5, .outcome = PS_COUNTED},
                       {3000000000, 9, .outcome = PS_HIDDEN},
                       {10, 1, .outcome = PS_COUNTED}};
    /* Without memory, each player is a run of their own, on disk. */
    for (int spilling = 1; spilling >= 0; spilling--) {
        ps_spill_allow(spilling ? 0 : SIZE_MAX);
        ps_audit *audit = ps_audit_create(&(ps_rule){.newcomer_bps = 10000});
        ps_pair_observer observer = ps_audit_observer(audit);
        ps_spill text = {0};
        observer.visit(observer.context, NULL, pairs + 4, 1);
        observer.visit(observer.context, NULL, pairs, 2);
        observer.visit(observer.context, NULL, pairs + 2, 2);
        observer.visit(observer.context, NULL, pairs, 1);
        ps_audit_write(audit, &text);
        assert_int_equal(text.on_disk, spilling);
        assert_true(ps_slice_is(
            text.bytes,
            "player_no,game_id,minutes,dropped\n"
            "1,2,5,\n2,2,5,\n2,3000000000,9,hidden\n3,2,5,\n3,4000000000,1,too_short\n4,10,1,\n"));
        ps_spill_free(&text);
        ps_audit_free(audit);
    }
}

RUN_TESTS(CASE(the_share_cap_is_right_for_every_small_case),
          CASE(a_plan_divides_what_is_free_and_survives_the_store_s_codec),
          CASE(the_amount_follows_the_payout_settings), CASE(the_audit_file_is_sorted_by_content))
