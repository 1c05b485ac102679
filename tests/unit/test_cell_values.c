/* Memos and the kernels give a cell its value without reading it in full. Here each such value must be the
 * one that the plain definitions give. */
#include "tests/support/agreement.h"

/* The memo of cells trusts that the same text means the same again. */
TEST(a_cell_that_comes_again_in_another_row_is_read_as_it_would_be_alone) {
    static const char *const starts[] = {"ts", "started_at", "start_time"},
                             *const lengths[] = {"duration", "minutes", "duration_ms", "ended_at",
                                                 "end_time"},
                             *const values[] = {"1735000100",
                                                "\"1735000100\"",
                                                "\"2024-12-24T00:28:20Z\"",
                                                "\" 1735000019\"",
                                                "1.7350002e9",
                                                "\"0:01:30\"",
                                                "\"NA\"",
                                                "7e1"};
    for (unsigned trial = 0; trial < 100; trial++) {
        ps_buffer file = {0};
        for (size_t row = 0; row < 200; row++)
            ps_buffer_printf(&file, "{\"%s\":%s,\"%s\":%s,\"player\":\"p%u\",\"game\":%s}\n",
                             starts[random_below(PS_COUNT(starts))], values[random_below(5)],
                             lengths[random_below(PS_COUNT(lengths))], values[random_below(PS_COUNT(values))],
                             random_below(3), values[random_below(PS_COUNT(values))]);
        assert_agreement(&file, 0);
        ps_buffer_free(&file);
    }
}

/* So many ids that a faulty one often finds a sound one in its place, which differs only at one end. */
TEST(an_id_is_known_only_by_all_of_its_bytes) {
    static const char *const ends[] = {"\xC3\xA9", "\xC2\xA0", "\xC2\xAD", "\xC3\xC3", "\x7F."};
    for (unsigned trial = 0; trial < 80 / THINNING; trial++) {
        ps_buffer file = {0};
        ps_buffer_add_text(&file, "time,game,player\n");
        for (unsigned row = 0; row < 1500; row++) {
            const char *end = ends[random_below(4) ? 0 : random_below(PS_COUNT(ends))];
            const bool in_front = random_below(2);
            ps_buffer_printf(&file, "1735000019,5,%s%0*u%s\n", in_front ? end : ends[0], trial % 2 ? 40 : 59,
                             random_below(50000), in_front ? ends[0] : end);
        }
        assert_agreement(&file, 0);
        ps_buffer_free(&file);
    }
}

/* The same bytes are other ids in CSV than in JSON, and the files take turns. */
TEST(an_unusual_id_that_comes_again_is_the_same_player) {
    static const char *const ids[] = {"\"\\u0418\\u0433\\u0440\\u043e\\u043a\"",
                                      "\"\\u73a9\\u5bb6 with a name that is wide\"",
                                      "\"\xC3\xA9 with a name that is wide\"",
                                      "\"\xE9 in the code page of Windows\"",
                                      "\" padded, and wide without that \"",
                                      ("\" " WALLET "\""),
                                      "\"\\u0030x00ff12345678abcdefABCDEF9012345678abcdef\"",
                                      ("\" " UUID " \""),
                                      "\" 0x0000000000000000000000000000000000000000\"",
                                      "\"\\t\"",
                                      "\"\xC2\xA0\"",
                                      "\"a\\nb\"",
                                      "\"12.0\"",
                                      "\"\"",
                                      "null"};
    for (unsigned trial = 0; trial < 40; trial++) {
        ps_buffer file = {0};
        ps_buffer_add_text(&file, trial % 2 ? "" : "timestamp,event,properties.game_id,userId,anonymousId\n");
        for (unsigned row = 0; row < 600; row++)
            ps_buffer_printf(&file,
                             trial % 2 ? "{\"timestamp\":%u,\"event\":\"%s\",\"properties\":{\"game_id\":5},"
                                         "\"userId\":%s,\"anonymousId\":%s}\n"
                                       : "%u,%s,5,%s,%s\n",
                             1735000019 + 60 * row, random_below(8) ? "play" : "other",
                             ids[random_below(PS_COUNT(ids))], ids[random_below(PS_COUNT(ids))]);
        uint64_t accepted;
        assert_null(trace_disagreement(ps_buffer_slice(&file), 2, &accepted));
        assert_in_range(accepted, 300, 599);
        ps_buffer_free(&file);
    }
}

TEST(padding_of_any_size_changes_no_cell) {
    static const char *const players[] =
        {WALLET,       "sam",
         "two  words", "\" quoted \"",
         "anonymous",  "NULL",
         "",           "an id that goes on beyond a block, after these spaces                 z"},
                             *const lengths[] = {"30", "1200", "\"7\"", "2.5", ""};
    for (unsigned trial = 0; trial < 160 / THINNING; trial++) {
        const uint32_t front = 1U << random_below(8), back = 1U << random_below(8),
                       kinds = 1 + random_below(8);
        ps_buffer file = {0};
        ps_buffer_add_text(&file, "time;player;game;duration\n");
        for (unsigned row = 0; row < 270; row++) {
            const char *cells[] = {"1735000019", players[random_below(kinds)], "12",
                                   lengths[random_below(PS_COUNT(lengths))]};
            for (size_t i = 0; i < PS_COUNT(cells); i++)
                ps_buffer_printf(&file, "%s%*s%s%*s", i ? ";" : "", (int)random_below(front), "", cells[i],
                                 (int)random_below(back), "");
            ps_buffer_add_text(&file, trial % 2 ? "\r\n" : "\n");
        }
        uint64_t accepted;
        assert_null(trace_disagreement(ps_buffer_slice(&file), 0, &accepted));
        assert_true(accepted > 100);
        ps_buffer_free(&file);
    }
}

/* Only whole minutes show, so each row ends just before a minute's start, or just after. */
TEST(lengths_in_minutes_hours_and_clocks_are_exact_to_the_second) {
    for (unsigned trial = 0; trial < 60; trial++) {
        const uint32_t factor = trial % 2 ? 60 : 3600;
        ps_buffer file = {0};
        ps_buffer_printf(&file, "time,player,game,duration_%s\n", trial % 2 ? "minutes" : "hours");
        for (unsigned row = 0; row < 300; row++) {
            const uint32_t seconds = random_below(1U << random_below(19));
            ps_buffer_printf(&file, "%u,p%u,1,", 1735000020 - seconds + random_below(2), row);
            if (random_below(8) == 0) {
                ps_buffer_printf(&file, "%02u:%02u:%02u\n", seconds / 3600, seconds / 60 % 60, seconds % 60);
                continue;
            }
            ps_buffer_printf(&file, "%u.", seconds / factor);
            for (uint32_t rest = seconds % factor, left = 4 + random_below(30); left > 0;
                 rest = rest * 10 % factor, left--)
                ps_buffer_printf(&file, "%u", rest * 10 / factor);
            ps_buffer_printf(&file, "%u\n", random_below(10));
        }
        uint64_t accepted;
        assert_null(trace_disagreement(ps_buffer_slice(&file), 0, &accepted));
        assert_int_equal(accepted, 300);
        ps_buffer_free(&file);
    }
}

TEST(times_of_many_days_and_offsets_are_kept_apart) {
    for (unsigned trial = 0; trial < 30; trial++) {
        ps_buffer file = {0};
        ps_buffer_add_text(&file, "time,player,game\n");
        for (unsigned row = 0; row < 1500; row++) {
            const char sign = "+-"[random_below(2)];
            const unsigned hours = random_below(trial / 2 + 1), minutes = 30 * random_below(2);
            ps_buffer_printf(&file, "2024-%u-%02uT%02u:%02u:07%s%c%02u%s%02u,p,1\n", 11 + random_below(2),
                             4 + 10 * random_below(3), random_below(24), random_below(60),
                             trial % 3 ? "" : ".125", sign, hours, trial % 2 ? ":" : "", minutes);
        }
        uint64_t accepted;
        assert_null(trace_disagreement(ps_buffer_slice(&file), 0, &accepted));
        assert_int_equal(accepted, 1500);
        ps_buffer_free(&file);
    }
}

RUN_TESTS(CASE(padding_of_any_size_changes_no_cell),
          CASE(a_cell_that_comes_again_in_another_row_is_read_as_it_would_be_alone),
          CASE(an_id_is_known_only_by_all_of_its_bytes),
          CASE(an_unusual_id_that_comes_again_is_the_same_player),
          CASE(lengths_in_minutes_hours_and_clocks_are_exact_to_the_second),
          CASE(times_of_many_days_and_offsets_are_kept_apart))
