#include "chain/state_file.h"
#include "cli/options.h"
#include "cli/settings/settings_file.h"
#include "ingest/tables/lists.h"
#include "ingest/tables/tables.h"
#include "tests/support/unit.h"

static ps_error error;

TEST(a_settings_file_is_read_as_people_write_it) {
    ps_settings settings = {0}, again = {0};
    ps_buffer text = {0};
    ps_buffer_printf(&text,
                     "\xEF\xBB\xBF; note\r\n[Rule]\r\n  min_minutes = 5 # five\r\n  pay_hidden: "
                     "Yes\r\nexcluded_games = games.txt\r\n"
                     "[input]\r\nevents = \"a #1,%0900d\"\r\n",
                     0);
    assert_int_equal(ps_settings_read(&settings, scratch_file("a.ini", text.data).text, &error), PS_OK);
    assert_int_equal(ps_setting_number(&settings, PS_RULE_MIN_MINUTES), 5);
    assert_true(ps_setting_flag(&settings, PS_RULE_PAY_HIDDEN));
    assert_string_equal(ps_setting_text(&settings, PS_RULE_EXCLUDED_GAMES), scratch_path("games.txt").text);
    assert_int_equal(strlen(ps_setting_text(&settings, PS_INPUT_EVENTS)), 905);
    ps_buffer_clear(&text);
    ps_settings_write(&settings, &text);
    assert_int_equal(ps_settings_read(&again, scratch_file("b.ini", text.data).text, &error), PS_OK);
    for (ps_setting id = 0; id < PS_SETTINGS; id++)
        assert_string_equal(ps_setting_text(&again, id), ps_setting_text(&settings, id));
    assert_int_equal(
        ps_settings_read(&again, scratch_file("c.ini", "[rule]\n\nmin_minuts = 1\n").text, &error), PS_USAGE);
    assert_contains(error.message,
                    "line 3: there is no setting \"rule.min_minuts\". Did you mean rule.min_minutes?");
    ps_buffer_free(&text);
    ps_settings_free(&settings);
    ps_settings_free(&again);
}

TEST(options_are_never_abbreviated) {
    ps_arguments arguments = {0};
    char words[][12] = {"a", "--store=x", "--", "--json", "--sto"};
    assert_int_equal(ps_arguments_parse(&arguments, PS_COMMON_OPTIONS,
                                        (char *[]){words[0], words[1], words[2], words[3], NULL}, &error),
                     PS_OK);
    assert_true(arguments.word_count == 2 && !arguments.values[PS_OPT_JSON]);
    assert_int_equal(ps_arguments_parse(&arguments, PS_COMMON_OPTIONS, (char *[]){words[4], NULL}, &error),
                     PS_USAGE);
    assert_contains(error.message, "Did you mean --store?");
    ps_arguments_free(&arguments);
}

TEST(lists_count_by_their_content) {
    ps_rule rule = {0};
    const char *one = "# bots\nsam\n0xABABABABABABABABABABABABABABABABABABABAB\n",
               *other = "\"0xabababababababababababababababababababab\",,\r sam \r\rsam";
    assert_int_equal(ps_read_player_list(scratch_file("one", one).text, &rule.excluded_players, &error),
                     PS_OK);
    assert_int_equal(ps_read_player_list(scratch_file("other", other).text, &rule.eligible_players, &error),
                     PS_OK);
    assert_true(rule.eligible_players.size == 2 &&
                ps_hash_equal(rule.excluded_players.digest, rule.eligible_players.digest));
    assert_int_equal(
        ps_read_player_list(scratch_file("noted", "0xabababababababababababababababababababab # bot").text,
                            &rule.eligible_players, &error),
        PS_BAD_INPUT);
    ps_rule_free(&rule);
}

TEST(tables_and_states_name_the_place_of_a_fault) {
    ps_ranking scores = {0};
    ps_vault vault;
    ps_vault_init(&vault);
    assert_int_equal(
        ps_read_weights(scratch_file("w.csv", "Weights\n\nWeight;Game ID\n1,2345E+04;1.0\n\n6;1,0\n").text,
                        PS_DECIMAL_UNKNOWN, &scores, &error),
        PS_BAD_INPUT);
    assert_contains(error.message, "w.csv: line 6: game 1 is there twice");
    assert_int_equal(ps_state_file_read(scratch_file("s.json", "{\"chain_id\": 1.5}").text, &vault, &error),
                     PS_BAD_INPUT);
    assert_contains(error.message, "s.json: \"chain_id\" must be");
    ps_ranking_free(&scores);
    ps_vault_free(&vault);
}

RUN_TESTS(CASE(a_settings_file_is_read_as_people_write_it), CASE(options_are_never_abbreviated),
          CASE(lists_count_by_their_content), CASE(tables_and_states_name_the_place_of_a_fault))
