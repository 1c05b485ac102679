#include <pthread.h>
#include <time.h>

#include "base/calendar.h"
#include "base/encoding.h"
#include "base/json.h"
#include "base/keccak.h"
#include "base/string_set.h"
#include "engine/plan/amount.h"
#include "engine/vault/address.h"
#include "tests/support/unit.h"

TEST(keccak_gives_known_hashes) {
    assert_string_equal(ps_hash_text(ps_keccak("", 0)).text,
                        "0xc5d2460186f7233c927e7db2dcc703c0e500b653ca82273b7bfad8045d85a470");
    assert_memory_equal(ps_keccak("harvest()", 9).bytes, "\x46\x41\x25\x7d", 4);
}

TEST(addresses_follow_eip_55) {
    const char *known = "0x5aAeb6053F3E94C9b9A09f33669435E7Ef1BeAed";
    ps_address address;
    assert_true(ps_address_parse_checked(ps_slice_of(known), &address));
    assert_string_equal(ps_address_text(address).text, known);
    assert_false(
        ps_address_parse_checked(ps_slice_of("0x5AAeb6053F3E94C9b9A09f33669435E7Ef1BeAed"), &address));
    assert_false(ps_address_parse(ps_slice_of("0x5aAeb6053F3E94C9b9A09f33669435E7Ef1BeAeg"), &address));
}

TEST(amounts_are_exact_or_refused) {
    const char *good[][3] = {{"1.5eth", "1500000000000000000", "1.5"},
                             {"20 GWEI", "20000000000", "0.00000002"},
                             {"7", "7", "0.000000000000000007"},
                             {"10eth", "10000000000000000000", "10"},
                             {"0", "0", "0"}};
    const char *bad[] = {"",
                         "eth",
                         "-1",
                         "1e18",
                         "1.5",
                         "1.000",
                         "0.1234567891gwei",
                         "1,5eth",
                         "1btc",
                         "115792089237316195423570985008687907853269984665640564039457584007913129639936"};
    mpz_t wei;
    mpz_init(wei);
    for (size_t i = 0; i < PS_COUNT(good); i++) {
        assert_true(ps_amount_parse(ps_slice_of(good[i][0]), wei));
        assert_string_equal(ps_big_text(wei).text, good[i][1]);
        assert_string_equal(ps_eth_text(wei).text, good[i][2]);
    }
    for (size_t i = 0; i < PS_COUNT(bad); i++)
        assert_false(ps_amount_parse(ps_slice_of(bad[i]), wei));
    mpz_clear(wei);
}

TEST(every_date_agrees_with_the_c_library) {
    for (time_t day = -1000; day < 60000; day++) {
        struct tm parts;
        gmtime_r(&(time_t){day * 86400}, &parts);
        assert_true(ps_date_valid(parts.tm_year + 1900, parts.tm_mon + 1, parts.tm_mday));
        assert_int_equal(ps_days_from_date(parts.tm_year + 1900, parts.tm_mon + 1, parts.tm_mday), day);
    }
    assert_false(ps_date_valid(2100, 2, 29));
}

TEST(a_date_names_the_epoch_that_starts_on_it) {
    uint32_t epoch;
    assert_true(ps_epoch_parse(0, "2025-12-24", &epoch) && epoch == 20446);
    assert_true(ps_epoch_parse(1766534400 + 86399, "2025-12-25", &epoch) && epoch == 1);
    assert_false(ps_epoch_parse(1766534400, "2025-12-23", &epoch));
}

TEST(text_is_trimmed_converted_and_made_safe) {
    ps_buffer scratch = {0};
    assert_true(ps_slice_is(ps_trim(ps_slice_of("\xC2\xA0 a b\t\xE3\x80\x80")), "a b"));
    assert_true(ps_slice_is(ps_trim(ps_slice_of("\xC3\xA0")), "\xC3\xA0"));
    assert_true(
        ps_slice_is(ps_utf8_or_1252(ps_slice_of("Jos\xE9\x80"), &scratch), "Jos\xC3\xA9\xE2\x82\xAC"));
    assert_string_equal(ps_quoted(ps_slice_of("\x1B[2J\xFF\xE2\x80\x8F")).text, "\"\\x1b[2J\\xff\\u200f\"");
    ps_buffer_clear(&scratch);
    ps_slice units = {"\x3D\xD8\x00\xDE\x00\xDE", 6};
    ps_transcode(PS_UTF16_LE, &units, &scratch);
    assert_string_equal(scratch.data, "\xF0\x9F\x98\x80");
    assert_int_equal(units.size, 2);
    assert_true(
        ps_slice_is(ps_utf8_or_1252(ps_slice_of("\x81\x80\x9D"), &scratch), "\xC2\x81\xE2\x82\xAC\xC2\x9D"));
    ps_buffer_free(&scratch);
}

static void *convert_a_name(void *scratch) {
    ps_utf8_or_1252(ps_slice_of("Jos\xE9"), scratch);
    return NULL;
}

/* The sanitized build fails on a converter that is left behind. */
TEST(threads_that_end_give_back_their_converters) {
    for (unsigned i = 0; i < 4; i++) {
        ps_buffer scratch = {0};
        pthread_t thread;
        assert_int_equal(pthread_create(&thread, NULL, convert_a_name, &scratch), 0);
        assert_int_equal(pthread_join(thread, NULL), 0);
        assert_true(ps_slice_is(ps_buffer_slice(&scratch), "Jos\xC3\xA9"));
        ps_buffer_free(&scratch);
    }
}

TEST(json_keeps_big_integers_and_mends_strings) {
    json_t *value;
    ps_error error;
    assert_int_equal(
        ps_json_parse(ps_slice_of("[50000000000000000001, \"a\\ud800\\u0000 12\"]"), &value, &error), PS_OK);
    assert_string_equal(json_string_value(json_array_get(value, 0)), "50000000000000000001");
    assert_string_equal(json_string_value(json_array_get(value, 1)), "a\xEF\xBF\xBD\xEF\xBF\xBD 12");
    json_decref(value);
    assert_int_equal(ps_json_parse(ps_slice_of("{\"a\":1,\n\"a\":2}"), &value, &error), PS_BAD_INPUT);
    assert_contains(error.message, "line 2");
}

TEST(json_takes_numbers_only_as_its_grammar_has_them) {
    static const char *const wrong[] = {"{1:--e+}", "{1 :2}", "{\"a\":--e+}", "[1e]",  "[1.]",
                                        "[-]",      "[01]",   "[1-2]",        "[1.e5]"};
    json_t *value;
    ps_error error;
    for (size_t i = 0; i < PS_COUNT(wrong); i++)
        assert_int_equal(ps_json_parse(ps_slice_of(wrong[i]), &value, &error), PS_BAD_INPUT);
    assert_int_equal(ps_json_parse(ps_slice_of("[0,-0.5,1E+400,2e-3]"), &value, &error), PS_OK);
    assert_string_equal(json_string_value(json_array_get(value, 2)), "1E+400");
    json_decref(value);
}

TEST(a_string_set_numbers_each_string_once) {
    ps_string_set set = {0};
    for (size_t i = 0; i < 2000; i++)
        assert_int_equal(ps_string_set_add(&set, ps_slice_of(ps_grouped(i % 1000).text)), i % 1000);
    assert_false(ps_string_set_find(&set, ps_slice_of("1,000"), NULL));
    ps_string_set_free(&set);
}

RUN_TESTS(CASE(threads_that_end_give_back_their_converters), CASE(keccak_gives_known_hashes),
          CASE(addresses_follow_eip_55), CASE(amounts_are_exact_or_refused),
          CASE(every_date_agrees_with_the_c_library), CASE(a_date_names_the_epoch_that_starts_on_it),
          CASE(text_is_trimmed_converted_and_made_safe), CASE(json_keeps_big_integers_and_mends_strings),
          CASE(json_takes_numbers_only_as_its_grammar_has_them), CASE(a_string_set_numbers_each_string_once))
