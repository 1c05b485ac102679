/* The kernels pass over a JSON string's escapes a block at a time. Here each one, valid or not, must come out
 * as the plain definitions have it, wherever a block cuts it. */
#include "tests/support/agreement.h"
#include "tests/support/reference.h"

enum { PLACES = 130 };

/* The blocks start at one of the first two escapes. */
static void make_string(ps_buffer *text, int place, ps_slice piece) {
    ps_buffer_clear(text);
    ps_buffer_printf(text, "\\/\\/%*s", place, "");
    ps_buffer_add_slice(text, piece);
}

static void assert_same_end(int place, ps_slice piece) {
    const ps_kernel *kernels[MOST_TEST_KERNELS];
    ps_buffer text = {0};
    make_string(&text, place, piece);
    ps_buffer_add_text(&text, "z\",\"\\t\"\n");
    ps_buffer_add(&text, (char[PS_PADDING_BYTES]){0}, PS_PADDING_BYTES);
    for (size_t i = 1, count = test_kernels(kernels); i < count; i++)
        if (kernels[i]->string_end(text.data) != kernels[0]->string_end(text.data))
            fail_msg("%s departs on %s", kernels[i]->name, text.data);
    ps_buffer_free(&text);
}

TEST(only_the_valid_bytes_pass_in_each_place_of_an_escape) {
    for (int place = (int)random_below(THINNING); place < PLACES; place += THINNING)
        for (size_t at = 1; at < 6; at++)
            for (int byte = 0; byte <= UINT8_MAX; byte++) {
                char escape[] = "\\u09aF";
                escape[at] = (char)byte;
                assert_same_end(place, (ps_slice){escape, sizeof escape - 1});
            }
}

static const char *const endings[] = {"\"",    "\"\"",  "\"x",   "\"\"\\\"\"", "/",     "n",
                                      "x",     "\t",    "u00e",  "u00e9",      "u0100", "u1000",
                                      "u0080", "u007f", "u005c", "u0034",      "u0022", "u000a"};

enum { LONGEST_RUN = 5, PIECES = (LONGEST_RUN + 1) * PS_COUNT(endings) };

/* A run of backslashes, and what follows it. */
static ps_phrase piece_of(size_t number) {
    return ps_phrase_of("%.*s%s", (int)(number / PS_COUNT(endings)), "\\\\\\\\\\",
                        endings[number % PS_COUNT(endings)]);
}

TEST(a_backslash_that_is_escaped_escapes_nothing) {
    for (int place = 0; place < PLACES; place++)
        for (size_t i = 0; i < PIECES; i++)
            assert_same_end(place, ps_slice_of(piece_of(i).text));
}

/* Two rows teach the step its form, and the third has the piece. */
static void try_pieces(file_form form, const char *usual) {
    const uint64_t before = trace_taken.matched_rows;
    uint64_t files = 0;
    ps_buffer file = {0}, odd = {0};
    /* The places around the first block's end. */
    for (size_t i = random_below(THINNING); i < PIECES; i += THINNING)
        for (int place = 48; place < 66; place++, files++) {
            make_string(&odd, place, ps_slice_of(piece_of(i).text));
            ps_buffer_clear(&file);
            ps_buffer_add_text(&file, form.header);
            for (size_t row = 0; row < 4; row++)
                ps_buffer_printf(&file, form.row, row == 2 ? odd.data : usual);
            assert_agreement(&file, 2);
        }
    const ps_kernel *kernels[MOST_TEST_KERNELS];
    assert_true(trace_taken.matched_rows - before > 2 * files * (test_kernels(kernels) - 1));
    ps_buffer_free(&file);
    ps_buffer_free(&odd);
}

#define JSON_ROW(rest) \
    "{\"timestamp\":1735000019,\"event\":\"play\",\"userId\":\"b\",\"properties\":{" rest "}}\n"

TEST(a_value_that_often_has_escapes_is_still_checked) {
    try_pieces((file_form){"", JSON_ROW("\"a\":\"%s\",\"game_id\":4")}, "\\\"\\/");
    try_pieces((file_form){"", JSON_ROW("\"game_id\":\"%s\"")}, "\\u0034");
}

TEST(so_is_one_in_a_csv_cell_whose_quotes_are_doubled) {
    static const char header[] = "timestamp,event,userId,properties\n";
    try_pieces((file_form){header, "1735000019,play,b,\"{\"\"a\"\":\"\"%s\"\",\"\"game_id\"\":4}\"\n"},
               "\\\"\"\\/");
    try_pieces((file_form){header, "1735000019,play,b,\"{\"\"game_id\"\":\"\"%s\"\"}\"\n"}, "\\u0034");
}

#define INNER_ROW(rest) \
    "{\"timestamp\":1735000019,\"event\":\"play\",\"userId\":\"b\",\"properties\":\"{" rest "}\"}\n"

TEST(so_is_one_in_json_inside_a_string) {
    try_pieces((file_form){"", INNER_ROW("\\\"a\\\":\\\"%s\\\",\\\"game_id\\\":4")}, "\\\\u00e9\\u00e9");
    try_pieces((file_form){"", INNER_ROW("\\\"game_id\\\":\\\"%s\\\"")}, "\\u00a04");
}

static uint64_t accepted_games(file_form form) {
    static const char *const cells[] = {"\"gol\\u0066\"", "\"golf\"",  "\"7\"", "7", "12",
                                        "\"gol\\u0067\"", "\" golf\"", "null"};
    ps_buffer file = {0};
    uint64_t accepted;
    ps_buffer_add_text(&file, form.header);
    for (size_t row = 0; row < 3 * PS_COUNT(cells); row++)
        ps_buffer_printf(&file, form.row, cells[row % PS_COUNT(cells)]);
    assert_null(trace_disagreement(ps_buffer_slice(&file), 3, &accepted));
    ps_buffer_free(&file);
    return accepted / 3;
}

TEST(a_game_s_name_may_be_escaped_in_json_and_not_in_the_next_csv) {
    assert_int_equal(
        accepted_games((file_form){"", "{\"ts\":\"24/12/2024 10:00\",\"player\":\"b\",\"game\":%s}\n"}), 6);
    assert_int_equal(accepted_games((file_form){"time,player,game\n", "24/12/2024 10:00,b,%s\n"}), 5);
}

RUN_TESTS(CASE(only_the_valid_bytes_pass_in_each_place_of_an_escape),
          CASE(a_backslash_that_is_escaped_escapes_nothing),
          CASE(a_value_that_often_has_escapes_is_still_checked),
          CASE(so_is_one_in_a_csv_cell_whose_quotes_are_doubled), CASE(so_is_one_in_json_inside_a_string),
          CASE(a_game_s_name_may_be_escaped_in_json_and_not_in_the_next_csv))
