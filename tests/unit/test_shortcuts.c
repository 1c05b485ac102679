/* Templates, the automaton and leaps take a row on trust because it is like earlier ones. Here rows that are
 * nearly like them must come out as the plain definitions have them. */
#include "ingest/text/json/leap.h"
#include "tests/support/agreement.h"
#include "tests/support/reference.h"

#define FILLER "a-long-value-that-nobody-wants-0123456789-0123456789-0123456789"

static const file_form forms[] = {
    {"time,player,game,duration\n", "2024-12-24T19:59:48Z," WALLET ",1335,30\n"},
    {"game,duration,time,player\r\n", "7,604800,2024-12-24 23:31:59.123456+05:30," UUID "\r\n"},
    {"time;player;game\n", "1735000019;" WALLET ";5\n"},
    {"time;note;player;game\n", "1735000019123;a b:1x;night_owl.fox-47509;12345678\n"},
    {"time|player|game|duration|event\n", "1735000019.5|1203|10|9|play\n"},
    {"player\ttime\tgame\tduration\n", "mull\t1735000019\t0\t\n"},
    {"time,player,game\n", "1735000019999.999,b,5\n"},
    {"time,player,game,duration\n", "1735000019,b,5,29.138\n"},
    {"time, player, game, duration\n", "1735000019, bob, \"5\", 0:01:30\n"},
    {" time | player | game | duration\n", " 2024-12-24 19:59:48 | a bob   |   5 |   30 \r\n"},
    {"time,player,game,duration\n", "1735000019,b,5,167:59:30.25\n"},
    {"time,player,game,minutes\n", "1735000019,b,5,10079.5166666666666666667\n"},
    {"time,player,game,duration_hours\n", "1735000019,b,5,0.0086111111111112\n"},
    {"time;player;game;duration\n", "1735000019;b;5;\"1029,138\"\r\n"},
    {"", "{\"timestamp\":1735000019,\"properties\":\"{\\\"a\\\":\\\"b\\\\\\\"\\/"
         "\\\\u00e9\\\",\\\"c\\\":\\\"dd\\\","
         "\\\"game_id\\\":\\\"4\\\",\\\"duration\\\":10}\",\"event\":\"play\",\"userId\":\"b\"}\n"},
    {"", "{\"timestamp\":1735000019,\"properties\":\"{\\\"a\\/"
         "\\u00e9\\\":\\\"\\u0026\\u003c\\u20ac\\ud83d\\ude00\\ud83d\\\","
         "\\\"game_id\\\":4}\",\"event\":\"play\",\"userId\":\"b\"}\n"},
    {"", "{\"timestamp\":1735000019,\"event\":\"play\",\"userId\":\"b\",\"properties\":[{\"key\":\"game_ix\","
         "\"value\":{\"int_value\":3}},"
         "{\"key\":\"game_id\",\"value\":{\"string_value\":null,\"int_value\":4,\"float_value\":null}}]}\n"},
    {"", "{\"ts\":1735000019,\"player\":1,\"game\":5,\"duration\":29.13800000000000167}\n"},
    {"player,time,game\n", "M7,1735000019,05,,\xC2\xA0\n"},
    {"player,time,game\n", "\xC3\xA9\xE2\x80\x8B\xC2\xA0z\xC2\xADy,1735000019,5\n"},
    {"player,time,game\n", "a\xE2\x80\x8Bz\xC2\xA0y,1735000019,5\n"},
    {"player,time,game\n", "12016.1,1735000019,5\n"},
    {"player,time,game\n", "2.30002E-16,1735000019,5\n"},
    {"player,time,game\n", "0y00ff12345678abcdefABCDEF9012345678abcdef,1735000019,5\n"},
    {"a,b,time,player,c,game,duration\n", FILLER "," FILLER ",2024-12-24T00:00:59Z," WALLET ",x,20,3600\n"},
    {"timestamp,userId,anonymousId,event,properties.game_id\n",
     "1735000019,a-player-of-21-bytes.,x1,play,3\n"},
    {"timestamp,event,properties,userId\n",
     "1735000019,play,\"{\"\"a\"\":\"\"x "
     "\\\"\"y\\\"\"\"\",\"\"game_id\"\":\"\"4\"\",\"\"duration\"\":10}\",bob\n"},
    {"", "{\"timestamp\":1735000019,\"event\":\"play\",\"userId\":\"b\",\"properties\":\"{\\u0022a\\u0022:"
         "\\u0022x\\\\\\u0022"
         "\\u0022,\\u0022game_id\\u0022:\\u00224\\\",\\\"duration\\u0022:\\\"70\\u0022}\"}\n"},
    {"", "{\"timestamp\":1735000019,\"event\":\"play\",\"userId\":\"b\",\"properties\":\"{\\\"game_id\\\":4,"
         "\\\"duration\\\":"
         "\\\"\\u00a07e\\u002B1\\\"}\"}\n"},
    {"timestamp\tevent\tproperties\tuserId\n",
     "1735000019\tplay\t{\"a\": \"x \\\"y\\\"\", \"game_id\": \"4\", \"duration\": 10}\tbob\n"},
    {"", "{\"timestamp\":1735000019,\"event\":\"play\",\"userId\":\"b\",\"properties\":\"{\\r\\n\\t\\\"a\\\":"
         " [\\n1\\n],"
         "\\n  \\\"game_id\\\": 4\\n}\"}\n"},
    {"", "{\"time\":\"2024-12-24T19:59:48Z\",\"player\":\"" WALLET "\",\"game\":1335,\"duration\":30}\n"},
    {"", "{\"ts\": 1735000019, \"x\": [10, \"a]b\", -1.5e3], \"player\": 40012, \"game\": \"07\"}\r\n"},
    {"", "{\"x\":\"" FILLER "\",\"game\":10,\"y\":true,\"ts\":1735000019123,\"player\":\"" UUID "\"}\n"},
    {"", "{\"timestamp\":\"1735000019\",\"event\":\"play\",\"userId\":\"bob[2]\",\"anonymousId\":\"q\","
         "\"properties\":{\"game_id\":4,\"duration\":100}}\n"},
    {"",
     "{\"a\":\"" FILLER FILLER "\",\"b\":{\"game\":0,\"c\":[[],{},[1,2],{\"d\":null}],\"e\":\"say \\\"gg\\\" "
     "\\u00e9\"},\"ts\":1735000019,\"a-key-of-more-than-thirty-two-bytes\":0,\"player\":\"" WALLET
     "\",\"game\":12}\n"}};

/* Processors differ in how many kernels they run. The reference takes no shortcut. */
static uint64_t for_each_kernel(uint64_t rows) {
    const ps_kernel *kernels[MOST_TEST_KERNELS];
    return rows / (test_kernels(kernels) - 1);
}

/* Only one row differs, since a batch with one bad digit is read anew, which would hide the others' faults.
 */
static void try_changed_row(const file_form *own, size_t at, size_t cut, const char *put, unsigned variant) {
    const bool with_leaps = (!own->header[0] || strstr(own->header, "properties")) && random_below(4) == 0;
    ps_buffer file = {0};
    ps_buffer_add_text(&file, own->header);
    for (size_t row = 0; row < (with_leaps ? PS_LEAP_SAMPLE_ROWS : 3); row++)
        ps_buffer_add_text(&file, own->row);
    ps_buffer_printf(&file, "%.*s%s%s", (int)at, own->row, put, own->row + at + cut);
    assert_agreement(&file, variant);
    ps_buffer_free(&file);
}

TEST(one_changed_byte_is_noticed) {
    static const char *const bytes[] = {"\"", "\\", ",", ";", "|", "\t", "\n",   "\r",   " ",    "0", "1",
                                        "6",  "9",  ":", "/", ".", "+",  "-",    "@",    "G",    "g", "`",
                                        "x",  "n",  "N", "e", "}", "]",  "\x7F", "\xB0", "\x01", ""};
    const trace_shortcuts before = trace_taken;
    for (const file_form *own = forms; own < forms + PS_COUNT(forms); own++) {
        for (size_t at = 0; own->row[at]; at++) {
            for (size_t i = random_below(THINNING); i < PS_COUNT(bytes); i += THINNING)
                try_changed_row(own, at, 1, bytes[i],
                                strstr(own->header, "userId") || strstr(own->row, "userId") ? 2 : 0);
            try_changed_row(own, at, 0, bytes[random_below(PS_COUNT(bytes))], random_below(TRACE_VARIANTS));
        }
    }
    assert_true(for_each_kernel(trace_taken.templated_rows - before.templated_rows) > 25000 / THINNING);
    assert_true(for_each_kernel(trace_taken.rows_matched_with_leaps - before.rows_matched_with_leaps) >
                2500 / THINNING);
}

TEST(only_hex_digits_pass_for_them) {
    static const file_form owns[] = {{"player,time,game\n", WALLET ",1735000019,5\n"},
                                     {"player,time,game\n", UUID ",1735000019,5\n"},
                                     {"player;time;game\n", WALLET ";1735000019;5\n"},
                                     {"player;time;game\n", UUID ";1735000019;5\n"}};
    for (const file_form *own = owns; own < owns + PS_COUNT(owns); own++)
        for (int byte = 1; byte <= UINT8_MAX; byte++)
            for (size_t at = 2; at < 36; at += 32)
                try_changed_row(own, at, 1, (char[]){(char)byte, '\0'}, 0);
}

/* The rows before it decide which form the kernel expects. They are too long for a template. */
static void try_bare_value(const char *value) {
    static const char *const taught[] = {"7", "-2.5", "true"};
    static const char *const around[][2] = {
        {"\"game\":1,\"duration\":", ",\"b\":1"},
        {"\"game\":1,\"b\":[", "]"},
        {"\"properties\":[{\"key\":\"game_id\",\"value\":{\"int_value\":", ",\"float_value\":4}}]"}};
    for (size_t i = random_below(THINNING); i < PS_COUNT(taught) * PS_COUNT(around); i += THINNING) {
        const char *const *own = around[i / PS_COUNT(taught)];
        ps_buffer file = {0};
        for (size_t row = 0; row < 3; row++)
            ps_buffer_printf(&file,
                             "{\"a\":\"" FILLER FILLER FILLER FILLER
                             "\",\"timestamp\":1735000019,\"event\":\"play\",\"userId\":\"b\",%s%s%s}\n",
                             own[0], row < 2 ? taught[i % PS_COUNT(taught)] : value, own[1]);
        assert_agreement(&file, own == around[2] ? 2 : 0);
        ps_buffer_free(&file);
    }
}

TEST(numbers_and_words_are_taken_only_if_valid) {
    static const char *const words[] = {"true",  "false",  "null", "tru",  "truee", "trUe", "fals",
                                        "falsy", "falsee", "nul",  "nulL", "nulle", "-true"};
    static const char digits[] = "1234567890123456789012345678901234567890", letters[] = "-.01e";
    const uint64_t before = trace_taken.matched_rows;
    char value[128];
    for (size_t i = 0; i < PS_COUNT(words); i++)
        try_bare_value(words[i]);
    /* All texts of up to four of those letters. */
    for (size_t number = 0; number < 1 + 5 + 25 + 125 + 625; number++) {
        char *end = value;
        for (size_t left = number; left > 0; left = (left - 1) / 5)
            *end++ = letters[(left - 1) % 5];
        *end = '\0';
        try_bare_value(value);
    }
    /* A kernel looks at 32 bytes. */
    for (int whole = 27; whole <= 34; whole++)
        for (int fraction = 0; fraction <= 5; fraction++) {
            snprintf(value, sizeof value, "%.*s.%.*s", whole, digits, fraction, digits);
            try_bare_value(value);
        }
    assert_true(for_each_kernel(trace_taken.matched_rows - before) > 1500 / THINNING);
}

static void add_value(ps_buffer *file, unsigned depth);

static void add_members(ps_buffer *file, unsigned depth) {
    static const char *const keys[] = {"a", "b", "game", "Game_ID", "duration", "properties", "}\\\"["};
    for (uint32_t left = random_below(3); left > 0; left--) {
        ps_buffer_printf(file, "\"%s\":", keys[random_below(PS_COUNT(keys))]);
        add_value(file, depth);
        ps_buffer_add_text(file, ",");
    }
}

static void add_value(ps_buffer *file, unsigned depth) {
    static const char *const values[] = {"0", "17", "2.5", "null", "\"\"", "\"5\"", "\"a\\nb\"", "[]", "{}"};
    const uint32_t choice = random_below(depth < 2 ? 12 : PS_COUNT(values));
    if (choice < PS_COUNT(values)) {
        ps_buffer_add_text(file, values[choice]);
        return;
    }
    const bool object = random_below(2);
    ps_buffer_add_text(file, object ? "{" : "[");
    if (object) {
        add_members(file, depth + 1);
        ps_buffer_add_text(file, "\"a\":");
    }
    add_value(file, depth + 1);
    ps_buffer_add_text(file, object ? "}" : random_below(2) ? "]" : ",1]");
}

/* A place in the row, just before one of its quotes, commas or closing brackets. */
static size_t random_joint(ps_slice row) {
    const size_t from = random_below((uint32_t)row.size - 1);
    return from + strcspn(row.data + from, "\",]}");
}

/* Each later row is the start of one row and the end of another, so it often leads along known steps. */
static void add_entries(ps_buffer *out) {
    static const char *const keys[] = {"game_id", "duration", "b"},
                             *const types[] = {"string_value", "int_value", "$oid", "b"},
                             *const values[] = {"null",  "null",      "7",
                                                "\"8\"", "\"a\\\"\"", "{\"int_value\":null}"};
    ps_buffer_add_text(out, "[");
    for (size_t i = 0, first = random_below(3), count = 1 + random_below(3); i < count; i++) {
        ps_buffer_printf(out, "%s{\"key\":\"%s\",\"value\":{", i ? "," : "",
                         keys[(first + i) % PS_COUNT(keys)]);
        for (uint32_t left = 1 + random_below(2); left > 0; left--)
            ps_buffer_printf(out, "\"%s\":%s%s", types[random_below(PS_COUNT(types))],
                             values[random_below(PS_COUNT(values))], left > 1 ? "," : "");
        ps_buffer_add_text(out, random_below(16) ? "}}" : "},\"value\":{\"int_value\":null}}");
    }
    ps_buffer_add_text(out, "]");
}

/* An object or a list of keys and values, as it is or inside a string. */
static void add_properties(ps_buffer *row) {
    ps_buffer json = {0};
    if (random_below(2))
        add_entries(&json);
    else
        ps_buffer_printf(&json, "{\"a\":%s,\"%s\":%s}", random_below(2) ? "1" : "\"\\\\\"",
                         random_below(2) ? "game_id" : "b", random_below(2) ? "2" : "\"3\"");
    const bool in_string = random_below(2);
    ps_buffer_printf(row, "\"%s\":%s", random_below(4) ? "properties" : "b", in_string ? "\"" : "");
    for (const char *at = json.data; *at; at++)
        ps_buffer_printf(row, "%s%c", in_string && (*at == '"' || *at == '\\') ? "\\" : "", *at);
    ps_buffer_add_text(row, in_string ? "\"," : ",");
    ps_buffer_free(&json);
}

TEST(rows_made_of_known_steps_are_taken_only_if_valid) {
    enum { ROWS = 30 };
    const trace_shortcuts before = trace_taken;
    for (unsigned trial = 0; trial < 200; trial++) {
        const bool segment = trial % 2;
        ps_buffer file = {0}, rows[ROWS] = {0};
        for (ps_buffer *row = rows; row < rows + ROWS; row++) {
            ps_buffer_printf(row, "{\"timestamp\":%u,%s", 1735000000 + random_below(9999),
                             segment           ? "\"event\":\"play\","
                             : random_below(2) ? "\"game\":1,"
                                               : "");
            add_members(row, 0);
            if (segment)
                add_properties(row);
            ps_buffer_printf(row, "\"%s\":\"p\"}\n", segment ? "userId" : "player");
            ps_buffer_add_slice(&file, ps_buffer_slice(row));
        }
        for (size_t i = 0; i < 900; i++) {
            const ps_slice front = ps_buffer_slice(&rows[random_below(ROWS)]),
                           back = ps_buffer_slice(&rows[random_below(ROWS)]);
            ps_buffer_add(&file, front.data, random_joint(front));
            ps_buffer_add_slice(&file, ps_slice_from(back, random_joint(back)));
        }
        assert_agreement(&file, segment ? 2 : trial / 2);
        for (ps_buffer *row = rows; row < rows + ROWS; row++)
            ps_buffer_free(row);
        ps_buffer_free(&file);
    }
    assert_true(for_each_kernel(trace_taken.matched_rows + trace_taken.rows_matched_with_leaps -
                                before.matched_rows - before.rows_matched_with_leaps) > 1250);
}

TEST(an_escape_by_number_in_json_inside_a_string_means_what_it_stands_for) {
    static const char *const places[][2] = {
        {"\\\"a\\\":\\\"x", "y\\\""}, {"\\\"a", "\\\":1"}, {"\\\"a\\\":1e", "5"}};
    for (unsigned code = random_below(THINNING); code < 0x82 * PS_COUNT(places); code += THINNING) {
        const char *const *own = places[code % PS_COUNT(places)];
        ps_buffer file = {0};
        for (unsigned row = 0; row < 5; row++)
            ps_buffer_printf(
                &file,
                "{\"timestamp\":1735000019,\"event\":\"play\",\"userId\":\"b\",\"properties\":\"{%s\\u%04x%s,"
                "\\\"game_id\\\":%u}\"}\n",
                own[0], row < 3 ? '+' : code / (unsigned)PS_COUNT(places), own[1], row);
        assert_agreement(&file, 2);
        ps_buffer_free(&file);
    }
}

TEST(lists_of_entries_and_json_inside_strings_or_bare_cells_are_learnt) {
    for (const file_form *own = forms; own < forms + PS_COUNT(forms); own++) {
        if (!strstr(own->row, "properties") && !strstr(own->header, "properties\t"))
            continue;
        const trace_shortcuts before = trace_taken;
        ps_buffer file = {0};
        ps_buffer_add_text(&file, own->header);
        for (size_t row = 0; row < 50; row++)
            ps_buffer_add_text(&file, own->row);
        assert_agreement(&file, 2);
        assert_true(for_each_kernel(trace_taken.matched_rows - before.matched_rows) > 40);
        ps_buffer_free(&file);
    }
}

TEST(cells_with_and_without_quotes_may_come_mixed) {
    static const char *const cells[] = {"{\"a\":1,\"game_id\":4}",
                                        "\"{\"\"a\"\":1,\"\"game_id\"\":5}\"",
                                        "{\"a\":1,\"\"game_id\"\":6}\"",
                                        " {\"a\":1,\"game_id\":7} ",
                                        "{\"\"a\"\":1,\"\"game_id\"\":8}\"",
                                        "{}",
                                        ""};
    for (unsigned trial = 0; trial < 28; trial++) {
        ps_buffer file = {0};
        ps_buffer_add_text(&file, "timestamp|event|userId|properties\n");
        for (size_t row = 0; row < 700; row++)
            ps_buffer_printf(&file, "1735000019|play|b|%s%s\n",
                             cells[row < 300 ? trial % PS_COUNT(cells) : random_below(PS_COUNT(cells))],
                             trial % 2 && random_below(9) == 0 ? "|" : "");
        assert_agreement(&file, 2);
        ps_buffer_free(&file);
    }
}

/* Templates visit the rows in an order of their own. */
TEST(the_field_that_looks_like_a_length_does_not_depend_on_the_order_of_reading) {
    static const char *const keys[] = {"a", "playtime", "logout", "end_ts", "duration"};
    for (unsigned trial = 0; trial < 200; trial++) {
        ps_buffer file = {0};
        for (size_t row = 0; row < 6; row++)
            ps_buffer_printf(&file, "{\"ts\":1735000019,\"player\":\"p\",\"game\":1,\"%s\":30}%s\n",
                             keys[random_below(PS_COUNT(keys))], random_below(4) ? "" : "}");
        assert_agreement(&file, 0);
        ps_buffer_free(&file);
    }
}

static uint64_t scattered_rows_among(size_t rows, bool shuffles) {
    const char *members[] = {"\"ts\":1735000019", ("\"player\":\"" WALLET "\""),
                             "\"game\":12",       "\"duration\":30.5",
                             "\"os\":\"a\\tb\"",  "\"a-key-of-more-than-thirty-two-bytes\":[1,\"x\"]"};
    const uint64_t before = trace_taken.scattered_rows;
    ps_buffer file = {0};
    for (size_t row = 0; row < rows; row++) {
        for (uint32_t left = PS_COUNT(members); left > 0; left--) {
            const uint32_t chosen = shuffles ? random_below(left) : left - 1;
            const char *member = members[chosen];
            members[chosen] = members[left - 1];
            members[left - 1] = member;
            ps_buffer_printf(&file, "%c%s", left == PS_COUNT(members) ? '{' : ',', member);
        }
        ps_buffer_add_text(&file, "}\n");
    }
    assert_agreement(&file, 0);
    ps_buffer_free(&file);
    return for_each_kernel(trace_taken.scattered_rows - before);
}

TEST(rows_go_their_own_ways_only_where_keys_change_their_order) {
    assert_true(scattered_rows_among(700, true) > 350);
    assert_int_equal(scattered_rows_among(700, false), 0);
}

TEST(many_keys_in_any_order_are_learnt) {
    enum { KEYS = 30, ROWS = 350 };
    static const char *const wanted[] = {"ts\":1735000019", "player\":\"b\"", "game\":12"},
                             *const values[] = {"\"x\"", "17", "-2.5", "false"};
    const uint64_t before = trace_taken.scattered_rows;
    uint32_t order[KEYS];
    ps_buffer file = {0};
    for (size_t row = 0; row < ROWS; row++) {
        for (uint32_t key = 0; key < KEYS; key++) {
            const uint32_t place = random_below(key + 1);
            order[key] = key;
            order[key] = order[place];
            order[place] = key;
        }
        for (const uint32_t *key = order; key < order + KEYS; key++) {
            ps_buffer_add_text(&file, key == order ? "{\"" : ",\"");
            if (*key < PS_COUNT(wanted))
                ps_buffer_add_text(&file, wanted[*key]);
            else
                ps_buffer_printf(&file, "k%u\":%s", *key, values[*key % PS_COUNT(values)]);
        }
        ps_buffer_add_text(&file, "}\n");
    }
    assert_agreement(&file, 0);
    ps_buffer_free(&file);
    assert_true(for_each_kernel(trace_taken.scattered_rows - before) > ROWS / 2);
}

TEST(keys_that_are_data_do_not_keep_other_rows_from_being_learnt) {
    enum { ROWS = 450 };
    const trace_shortcuts before = trace_taken;
    ps_buffer file = {0};
    for (unsigned row = 0; row < 2 * ROWS; row++) {
        if (row < ROWS / 2 || row % 8 == 0)
            ps_buffer_printf(&file, "{\"ts\":1735000019,\"item%u\":2,\"player\":\"b\",\"game\":12}\n", row);
        else
            ps_buffer_printf(&file, "{\"player\":\"\\u00e9\",\"game\":%u,\"ts\":1735000019}\n", row);
    }
    assert_agreement(&file, 0);
    ps_buffer_free(&file);
    assert_true(for_each_kernel(trace_taken.matched_rows + trace_taken.rows_matched_with_leaps +
                                trace_taken.scattered_rows - before.matched_rows -
                                before.rows_matched_with_leaps - before.scattered_rows) > ROWS / 2);
}

TEST(layouts_of_one_size_and_changes_of_day_keep_their_templates_apart) {
    static const char *const players[] = {WALLET, UUID, "a-player-whose-name-is-of-some-length"};
    const trace_shortcuts before = trace_taken;
    for (unsigned trial = 0; trial < 24; trial++) {
        ps_buffer file = {0};
        const bool json = trial / 4 % 2;
        const char *player = players[trial / 8];
        ps_buffer_add_text(&file, json ? "" : "time,player,game,duration\n");
        for (unsigned row = 0; row < 900; row++)
            ps_buffer_printf(&file,
                             json ? "{\"time\":\"2024-12-%uT%02u:%02u:%02uZ\",\"player\":\"%.*s\",\"game\":%"
                                    "u,\"duration\":%u}\n"
                                  : "2024-12-%uT%02u:%02u:%02uZ,%.*s,%u,%u\n",
                             20 + row / 400, random_below(24), random_below(60), random_below(60),
                             player == players[2] ? 18 + (int)random_below(5) : 99, player,
                             random_below(1U << random_below(11)), random_below(1U << random_below(13)));
        assert_agreement(&file, trial);
        ps_buffer_free(&file);
    }
    assert_true(for_each_kernel(trace_taken.templated_rows - before.templated_rows) > 500);
}

RUN_TESTS(CASE(an_escape_by_number_in_json_inside_a_string_means_what_it_stands_for),
          CASE(one_changed_byte_is_noticed), CASE(only_hex_digits_pass_for_them),
          CASE(numbers_and_words_are_taken_only_if_valid),
          CASE(rows_made_of_known_steps_are_taken_only_if_valid),
          CASE(lists_of_entries_and_json_inside_strings_or_bare_cells_are_learnt),
          CASE(cells_with_and_without_quotes_may_come_mixed),
          CASE(the_field_that_looks_like_a_length_does_not_depend_on_the_order_of_reading),
          CASE(rows_go_their_own_ways_only_where_keys_change_their_order),
          CASE(many_keys_in_any_order_are_learnt),
          CASE(keys_that_are_data_do_not_keep_other_rows_from_being_learnt),
          CASE(layouts_of_one_size_and_changes_of_day_keep_their_templates_apart))
