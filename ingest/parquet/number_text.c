#include "ingest/parquet/number_text.h"

#include <float.h>
#include <gmp.h>
#include <math.h>
#include <stdio.h>

#include "ingest/parquet/value.h"

enum { DECIMAL_MOST_BYTES = 32 };

/* `number` over ten to the power of `scale`, which is at most 20. The numbers in a map come here row by row,
 * and printf would take most of the time. */
static void add_scaled(ps_buffer *out, uint64_t number, unsigned scale) {
    char text[24], *const end = text + sizeof text, *at = end;
    for (unsigned place = 0; number || place <= scale; place++, number /= 10) {
        if (place == scale && scale > 0)
            *--at = '.';
        *--at = (char)('0' + number % 10);
    }
    ps_buffer_add(out, at, (size_t)(end - at));
}

bool ps_add_stored_number(ps_buffer *out, const ps_leaf *leaf, ps_slice bytes) {
    const bool highest_first = leaf->type >= PS_STORED_BYTES;
    if (bytes.size == 0 || bytes.size > DECIMAL_MOST_BYTES)
        return false;
    int64_t narrow;
    if (ps_is_integer(leaf) && ps_value_integer(leaf, bytes, &narrow)) {
        ps_buffer_add(out, "-", narrow < 0);
        add_scaled(out, narrow < 0 ? -(uint64_t)narrow : (uint64_t)narrow, 0);
        return true;
    }
    const bool negative = !leaf->is_unsigned && bytes.data[highest_first ? 0 : bytes.size - 1] & 0x80;
    char digits[3 * DECIMAL_MOST_BYTES];
    mpz_t value;
    mpz_init(value);
    mpz_import(value, bytes.size, highest_first ? 1 : -1, 1, 1, 0, bytes.data);
    if (negative) {
        mpz_neg(value, value);
        mpz_fdiv_r_2exp(value, value, 8 * bytes.size);
    }
    const int count = gmp_snprintf(digits, sizeof digits, "%0*Zd", (int)leaf->scale + 1, value),
              whole = count - (int)leaf->scale;
    /* So that a player who is a whole number is the same one in every format. */
    const bool is_whole = strspn(digits + whole, "0") == leaf->scale;
    ps_buffer_printf(out, "%s%.*s%s%s", negative ? "-" : "", whole, digits, is_whole ? "" : ".",
                     is_whole ? "" : digits + whole);
    mpz_clear(value);
    return true;
}

/* For a value from a thousandth up to its type's last exact whole number. Takes more decimals until the
 * rounded number lies within half the gap between floats. In units of the last decimal, the value is `scaled
 * / unit`, and that gap is `step / unit`. */
static void add_usual_float(ps_buffer *out, double value, int precision_bits) {
    __extension__ typedef unsigned __int128 wide;
    int exponent;
    wide scaled = (uint64_t)ldexp(frexp(value, &exponent), precision_bits), step = 1;
    const int shift = precision_bits - exponent;
    const uint64_t unit = UINT64_C(1) << shift;
    for (unsigned scale = 0;; scale++, scaled *= 10, step *= 10) {
        const uint64_t below = (uint64_t)scaled & (unit - 1), above = unit - below;
        if (2 * PS_MIN(below, above) < step) {
            const uint64_t number = (uint64_t)(scaled >> shift);
            add_scaled(out, number + (above < below || (above == below && number % 2)), scale);
            return;
        }
    }
}

void ps_add_stored_float(ps_buffer *out, double value, bool is_single) {
    /* Past its last exact whole number a float has lost digits, and keeps the exponent that shows it. */
    const bool has_all_digits = fabs(value) < (is_single ? 0x1p24 : 0x1p53);
    if (has_all_digits && value >= 0.001) {
        add_usual_float(out, value, is_single ? FLT_MANT_DIG : DBL_MANT_DIG);
        return;
    }
    char text[32];
    for (int digits = is_single ? FLT_DIG : DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, value);
        if (is_single ? strtof(text, NULL) == (float)value : strtod(text, NULL) == value)
            break;
    }
    if (has_all_digits && value == floor(value))
        ps_buffer_printf(out, "%.0f", value);
    else
        ps_buffer_add_text(out, text);
}
