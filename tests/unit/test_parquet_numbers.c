/* A stored number is converted without its text where that is safe. It must come to what the text would. */
#include <math.h>
#include <stdio.h>

#include "ingest/parquet/convert.h"
#include "ingest/parquet/number_text.h"
#include "ingest/parquet/value.h"
#include "tests/support/unit.h"

enum { VALUES = 500, WIDEST_BYTES = 17 };

static int64_t by_its_text(const ps_leaf *leaf, ps_slice bytes, ps_field field, ps_duration_unit unit) {
    ps_buffer scratch = {0};
    const ps_cell cell = ps_value_cell(leaf, bytes, &scratch);
    ps_number number;
    uint32_t id;
    int64_t value = PS_NOT_CONVERTED;
    if (field == PS_GAME && ps_game_id_parse(cell.text, cell.decimal, &id) == PS_READ)
        value = id;
    if (field == PS_DURATION && ps_number_parse(cell.text, cell.decimal, &number) == PS_READ &&
        !number.negative)
        value = ps_number_scaled(&number, (int)ps_unit_factor(unit), ps_unit_shift(unit));
    ps_buffer_free(&scratch);
    return field == PS_DURATION && value > PS_MAX_DURATION_SECONDS ? PS_NOT_CONVERTED : value;
}

/* Gives the count of values that were taken. */
static size_t compare_column(const ps_leaf *leaf, const char *stored, ps_duration_unit unit) {
    static const ps_job job;
    static const ps_names names;
    static const ps_layout layout;
    static ps_consumer consumer = {&job, .names = &names};
    const ps_values values = {VALUES, .text = stored};
    int64_t converted[VALUES];
    size_t taken = 0;
    consumer.unit = unit;
    ps_converter *converter = ps_converter_create(&consumer, &layout);
    for (ps_field field = PS_GAME; field <= PS_DURATION; field++) {
        ps_convert(converter, field, leaf, &values, 0, VALUES, converted);
        for (size_t i = 0; i < VALUES; i++) {
            assert_int_equal(converted[i], by_its_text(leaf, ps_value_at(&values, leaf, i), field, unit));
            taken += converted[i] != PS_NOT_CONVERTED;
        }
    }
    ps_converter_free(converter);
    return taken;
}

/* Mostly whole seconds, and their neighbours, since that is where rounding shows. */
TEST(a_float_is_the_decimal_number_that_was_meant) {
    size_t taken = 0;
    for (unsigned trial = 0; trial < 200; trial++) {
        const ps_duration_unit unit = (ps_duration_unit)random_below(PS_UNIT_END);
        const bool is_double = trial % 2;
        const ps_leaf leaf = {.type = is_double ? PS_STORED_DOUBLE : PS_STORED_FLOAT,
                              .width = is_double ? sizeof(double) : sizeof(float),
                              .meaning = PS_MEANS_FLOAT};
        double doubles[VALUES];
        float singles[VALUES + PS_PADDING_BYTES / sizeof(float)] = {0};
        for (size_t i = 0; i < VALUES; i++) {
            const double seconds =
                random_below(1U << random_below(27)) + (i % 4 ? 0 : random_below(1000) / 999.0);
            const int steps = (int)random_below(9) - 4;
            const double value = seconds / ps_unit_factor(unit) * (i % 50 ? 1 : -1);
            doubles[i] = value * (1 + steps * 0x1p-52);
            singles[i] = (float)(value * (1 + steps * 0x1p-23));
        }
        taken += compare_column(&leaf, is_double ? (const char *)doubles : (const char *)singles, unit);
    }
    assert_true(taken > 100 * VALUES);
}

TEST(a_decimal_is_exact_in_every_width_and_scale) {
    size_t taken = 0;
    mpz_t value;
    mpz_init(value);
    for (unsigned trial = 0; trial < 400; trial++) {
        const size_t width = trial % 2 ? 1 + random_below(WIDEST_BYTES) : 4U << random_below(2);
        const ps_leaf leaf = {.type = trial % 2    ? PS_STORED_FIXED_BYTES
                                      : width == 4 ? PS_STORED_INT32
                                                   : PS_STORED_INT64,
                              .width = width,
                              .meaning = PS_MEANS_NUMBER,
                              .scale = random_below((uint32_t)width * 5 / 2)};
        char stored[VALUES * WIDEST_BYTES + PS_PADDING_BYTES] = {0};
        for (size_t i = 0; i < VALUES; i++) {
            mpz_ui_pow_ui(value, 10, leaf.scale);
            mpz_mul_ui(value, value, random_below(1U << random_below(32)));
            mpz_fdiv_q_ui(value, value, i % 3 == 0 ? 1 : i % 3 == 1 ? 60 : 3600);
            mpz_add_ui(value, value, random_below(3));
            mpz_sub_ui(value, value, 1);
            mpz_fdiv_r_2exp(value, value, 8 * width);
            mpz_export(stored + i * width, NULL, 1, width, trial % 2 ? 1 : -1, 0, value);
        }
        taken += compare_column(&leaf, stored, (ps_duration_unit)random_below(PS_UNIT_END));
    }
    mpz_clear(value);
    assert_true(taken > 200 * VALUES);
}

static void assert_shortest(double value, bool is_single) {
    char expected[64];
    for (int decimals = 0;; decimals++) {
        snprintf(expected, sizeof expected, "%.*f", decimals, value);
        if (is_single ? strtof(expected, NULL) == (float)value : strtod(expected, NULL) == value)
            break;
    }
    ps_buffer text = {0};
    ps_add_stored_float(&text, value, is_single);
    assert_string_equal(text.data, expected);
    ps_buffer_free(&text);
}

/* The C library is the judge. Powers of two have a nearer neighbour below than above. */
TEST(a_float_has_the_fewest_decimals_that_are_read_back_as_it) {
    for (unsigned trial = 0; trial < 100000 / THINNING; trial++) {
        const double any = ldexp(1 + (random_below(1 << 26) + random_below(1 << 26) * 0x1p-26) * 0x1p-26,
                                 (int)random_below(66) - 13),
                     typed = (1 + random_below(1000000)) / pow(10, random_below(4)),
                     power = ldexp(1, (int)random_below(65) - 12),
                     value = (double[]){any, typed, power}[trial % 3];
        const double toward = (double[]){0, value, (double)INFINITY}[random_below(3)];
        assert_shortest(nextafter(value, toward), false);
        if (value < 0x1p24 - 1)
            assert_shortest((double)nextafterf((float)value, (float)toward), true);
    }
}

RUN_TESTS(CASE(a_float_has_the_fewest_decimals_that_are_read_back_as_it),
          CASE(a_float_is_the_decimal_number_that_was_meant),
          CASE(a_decimal_is_exact_in_every_width_and_scale))
