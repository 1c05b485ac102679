/* Decimal digits, eight at a time in one word. */

/* Not zero in each byte, up to the first such, that was not a digit before '0' was XORed out of it. */
PS_HOT uint64_t above_nine(uint64_t values) {
    return (values | (values + repeated(0x76))) & repeated('\x80');
}

/* The last `count` bytes before `end`, 1 to 8 of them, as digit values with zeros in front. */
PS_HOT uint64_t digit_values(const char *end, size_t count) {
    return (load_word(end - 8) ^ repeated('0')) & ~UINT64_C(0) << (64 - 8 * count);
}

PS_HOT uint32_t number_of(uint64_t values) {
    values = (values * (1 + (10 << 8)) >> 8) & 0x00FF00FF00FF00FFU;
    values = (values * (1 + (100 << 16)) >> 16) & 0x0000FFFF0000FFFFU;
    return (uint32_t)(values * (1 + (UINT64_C(10000) << 32)) >> 32);
}

/* Whether the `count` bytes before `end` are all digits, and 1 to 9 in number. */
PS_HOT bool is_fraction(const char *end, size_t count) {
    return count - 1 < 9 && !above_nine(digit_values(end, PS_MIN(count, 8))) && ps_is_digit(*(end - count));
}
