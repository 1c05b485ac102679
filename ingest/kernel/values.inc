/* Measures a JSON value that has the form which its step expects. */

PS_HOT bool closes_string(const char *at, bool is_in_string) {
    return (at[0] == (is_in_string ? '\\' : '"')) & (at[is_in_string] == '"');
}

/* The next literal checks what follows a number. Here it only must not go on with it. */
PS_HOT bool ends_number(char next) {
    return ((uint8_t)next <= ',') | ((next | 0x20) == '}');
}

PS_HOT bool has_leading_zero(const char *digits) {
    return ((load_word(digits) ^ repeated('0')) & 0xF0FF) == 0;
}

PS_HOT bool measure_integer(const char *at, size_t *size) {
    *size = leading_digits(at);
    return *size > 0 && !has_leading_zero(at) && ends_number(at[*size]);
}

/* Signs and fractions come mixed, so this does not branch on them. */
PS_HOT bool measure_decimal(const char *at, size_t *size) {
    const char *digits = at + (*at == '-');
    const uint64_t others = non_digits(digits) | UINT64_C(3) << 32;
    const size_t whole = lowest_bit(others), end = lowest_bit(others & (others - (digits[whole] == '.')));
    *size = (size_t)(digits - at) + end;
    return whole > 0 && end != whole + 1 && end < 32 && !has_leading_zero(digits) && ends_number(digits[end]);
}

PS_HOT bool measure_word(const char *at, size_t *size) {
    const bool is_false = (memcmp(at, "fals", 4) == 0) & (at[4] == 'e');
    *size = 4U + is_false;
    return ps_unforeseeable(is_false | (memcmp(at, "true", 4) == 0) | (memcmp(at, "null", 4) == 0));
}

/* Gives the size of a value that has the form. Where short and long strings come mixed, nothing may branch on
 * their size. */
PS_HOT bool measure_value(const char *at, ps_json_form form, bool mixed, bool in_cell, size_t *size) {
    if (!ps_json_is_string(form))
        return form == PS_FORM_INTEGER   ? measure_integer(at, size)
               : form == PS_FORM_DECIMAL ? measure_decimal(at, size)
                                         : measure_word(at, size);
    *size = form == PS_FORM_ESCAPED_STRING ? (size_t)(pass_escapes(at, in_cell) - at)
            : mixed                        ? lowest_bit(block_string_stops(at) | UINT64_C(1) << 63)
                                           : plain_string_bytes(at);
    return closes_string(at + *size, form == PS_FORM_INNER_STRING);
}
