/* Where JSON keys are data, the automaton takes any idle key on trust. No key that bears on a field may pass
 * for one. */
#include "cli/settings/configure.h"
#include "tests/support/agreement.h"
#include "tests/support/reference.h"
#include "tests/support/whole_file.h"

#define PICK(array) (array)[random_below(PS_COUNT(array))]

typedef enum { AS_OBJECT, AS_ENTRIES, IN_STRING, IN_CELL, WAYS } way;

/* One key in so many has a meaning, or a fault. */
static void add_key(ps_buffer *out, uint32_t rarity) {
    static const char *const odd[] = {
        "game_id", "Game-ID",   "g\\u0061me_id",      "duration",   "duration_ms", "playtime",
        "userId",  "timestamp", "properties.game_id", "properties", "a\\\"b",      "a\\",
        "a\tb",    "",          "int_value",          "value"};
    if (random_below(rarity) == 0)
        ps_buffer_printf(out, "\"%s\"", PICK(odd));
    else
        ps_buffer_printf(out, "\"i/%0*u\"", (int)random_below(9), random_below(100000));
}

static void add_properties(ps_buffer *out, bool as_entries, uint32_t rarity) {
    static const char *const values[] = {"7", "\"8\"", "true"};
    ps_buffer_add_text(out, as_entries ? "[" : "{");
    for (uint32_t left = random_below(4); left > 0; left--) {
        ps_buffer_add_text(out, as_entries ? "{\"key\":" : "");
        add_key(out, rarity);
        ps_buffer_add_text(out, as_entries ? ",\"value\":{\"int_value\":" : ":");
        const bool is_nested = !as_entries && random_below(4) == 0;
        if (is_nested) {
            ps_buffer_add_char(out, '{');
            add_key(out, rarity);
            ps_buffer_add_char(out, ':');
        }
        ps_buffer_printf(out, "%s%s,", PICK(values), as_entries ? "}}" : is_nested ? "}" : "");
    }
    ps_buffer_add_text(out,
                       as_entries ? "{\"key\":\"game_id\",\"value\":{\"int_value\":4}}]" : "\"game_id\":4}");
}

static void add_row(ps_buffer *file, way how, uint32_t rarity) {
    ps_buffer json = {0};
    const bool by_number = how == IN_STRING && random_below(2);
    add_properties(&json, how == AS_ENTRIES, rarity);
    if (how == IN_CELL) {
        ps_buffer_printf(file, "%u,play,p%u,", 1735000000 + random_below(9999), random_below(9));
    } else {
        ps_buffer_printf(file, "{\"timestamp\":%u,\"event\":\"play\",", 1735000000 + random_below(9999));
        add_key(file, rarity);
        ps_buffer_printf(file, ":1,\"userId\":\"p%u\",\"properties\":", random_below(9));
    }
    ps_buffer_add(file, "\"", how >= IN_STRING);
    for (const char *at = json.data; *at; at++) {
        if (by_number && *at == '"') {
            ps_buffer_add_text(file, "\\u0022");
            continue;
        }
        ps_buffer_add(file, "\\", how == IN_STRING && (*at == '"' || *at == '\\' || *at == '/'));
        ps_buffer_add(file, "\"", how == IN_CELL && *at == '"');
        ps_buffer_add_char(file, *at);
    }
    ps_buffer_add(file, "\"", how >= IN_STRING);
    ps_buffer_add_text(file, how == IN_CELL ? "\n" : "}\n");
    ps_buffer_free(&json);
}

static void make_file(ps_buffer *file, way how, size_t rows, uint32_t rarity) {
    ps_buffer_clear(file);
    ps_buffer_add_text(file, how == IN_CELL ? "timestamp,event,userId,properties\n" : "");
    for (size_t row = 0; row < rows; row++)
        add_row(file, how, rarity);
}

TEST(a_key_with_a_meaning_or_a_fault_is_noticed) {
    ps_buffer file = {0};
    for (unsigned trial = 0; trial < 320 / THINNING; trial++) {
        make_file(&file, trial % WAYS, 400, 1U << (3 + random_below(6)));
        assert_agreement(&file, 2);
    }
    assert_true(trace_taken.rows_matched_with_any_keys > 100000 / THINNING);
    ps_buffer_free(&file);
}

/* Rows of one shape, and then one with another key of the same size, or with other text in its place. */
TEST(no_shortcut_passes_over_a_key) {
    static const char *const cases[][3] = {
        {"\"properties\":{\"game_id\":4,\"", "duration", "\":700}"},
        {"\"properties.game_id\":4,\"", "properties", "\":{\"duration\":700}"},
        {"\"properties\":{\"game_id\":{\"$numberInt\":\"4\",\"", "$oid", "\":\"5\"}}"},
        {"\"properties\":{\"game_id\":4,\"", "a\":\"b", "\":\"c\"}"}};
    ps_buffer file = {0};
    for (size_t i = 0; i < 40 * PS_COUNT(cases); i++) {
        const char *const *own = cases[i % PS_COUNT(cases)];
        ps_buffer_clear(&file);
        for (size_t row = 0, rows = 70 + i / PS_COUNT(cases); row <= rows; row++) {
            ps_buffer_printf(&file, "{\"timestamp\":1735000019,\"event\":\"play\",\"userId\":\"b\",%s",
                             own[0]);
            if (row < rows)
                ps_buffer_printf(&file, "%.*s", (int)strlen(own[1]), "abcdefghijklm");
            ps_buffer_printf(&file, "%s%s}\n", row < rows ? "" : own[1], own[2]);
        }
        assert_agreement(&file, 2);
    }
    ps_buffer_free(&file);
}

TEST(an_object_under_any_key_is_not_taken_for_the_one_before_it) {
    ps_buffer file = {0};
    for (int size = 1; size <= 40; size++) {
        ps_buffer_clear(&file);
        for (size_t row = 0; row < 4; row++)
            ps_buffer_printf(
                &file,
                "{\"timestamp\":1735000019,\"event\":\"play\",\"userId\":\"%0*u\",\"properties\":{"
                "\"game_id\":4,\"a\":1%s,\"duration\":700}}\n",
                size, 7, row < 3 ? "},\"b\":{\"a\":1" : "");
        assert_agreement(&file, 2);
    }
    ps_buffer_free(&file);
}

static uint64_t matched_rows;

static uint64_t count_matched(struct ps_text_cells *cells, ps_json_automaton *automaton, size_t first,
                              uint64_t rows) {
    const uint64_t matched = ps_kernel_scalar.match_automaton(cells, automaton, first, rows);
    matched_rows += (uint64_t)__builtin_popcountll(matched);
    return matched;
}

TEST(a_long_file_comes_to_be_matched_although_no_two_rows_have_the_same_keys) {
    enum { ROWS = 20000 };
    const ps_kernel *kernels[MOST_TEST_KERNELS];
    ps_kernel counting = ps_kernel_scalar;
    ps_settings settings = {0};
    ps_job job = {0};
    ps_error error;
    test_kernels(kernels);
    counting.match_automaton = count_matched;
    assert_int_equal(ps_settings_assign(&settings, "input.preset=segment", &error), PS_OK);
    assert_int_equal(ps_configure_job(&settings, &job, &error), PS_OK);
    job.threads = 1;
    job.max_rejected_bps = 10000;
    for (way how = 0; how < WAYS; how++) {
        ps_buffer file = {0}, expected = {0}, given = {0};
        make_file(&file, how, ROWS, 2000);
        matched_rows = 0;
        read_in_chunks(ps_buffer_slice(&file), &job, kernels[0], &expected);
        read_in_chunks(ps_buffer_slice(&file), &job, &counting, &given);
        assert_true(expected.size > 100 &&
                    ps_slice_equal(ps_buffer_slice(&given), ps_buffer_slice(&expected)));
        assert_in_range(matched_rows, ROWS * 3 / 4, ROWS);
        ps_buffer_free(&file);
        ps_buffer_free(&expected);
        ps_buffer_free(&given);
    }
    ps_job_free(&job);
    ps_settings_free(&settings);
}

RUN_TESTS(CASE(an_object_under_any_key_is_not_taken_for_the_one_before_it),
          CASE(no_shortcut_passes_over_a_key), CASE(a_key_with_a_meaning_or_a_fault_is_noticed),
          CASE(a_long_file_comes_to_be_matched_although_no_two_rows_have_the_same_keys))
