/* Finds where a JSON value ends. */

/* In a run of backslashes, every second one escapes the next byte. */
PS_HOT uint64_t find_escapers(uint64_t backslashes) {
    const uint64_t even = repeated(0x55), starts = backslashes & ~(backslashes << 1);
    /* Adding a run's first bit clears the run. */
    const uint64_t in_odd_runs = backslashes & (backslashes + (starts & even));
    return backslashes & (even ^ in_odd_runs);
}

/* An escape that starts within so many bytes of a block has its four digits within the masks. */
enum { ESCAPE_STRIDE = 61 };

/* One bit for each of those bytes that is followed by the rest of an escape, other than a quote's. */
PS_HOT uint64_t before_escaped(const char *at) {
    const uint64_t digits = ~(non_hex(at + 2) | (uint64_t)non_hex(at + 34) << 32),
                   pairs = digits & digits >> 1;
    return escape_letters(at + 1) | (uint64_t)escape_letters(at + 33) << 32 |
           (block_equals(load_block(at + 1), 'u') & pairs & pairs >> 2);
}

/* Passes over a string's plain bytes and valid escapes. In a CSV cell, an escaped quote is doubled too. */
PS_HOT const char *pass_escapes(const char *at, bool in_cell) {
    for (;;) {
        const uint64_t escapers = find_escapers(block_equals(load_block(at), '\\')),
                       before_quote = block_equals(load_block(at + 1), '"'),
                       quotes = escapers & before_quote & (in_cell ? before_quote >> 1 : UINT64_MAX);
        /* JSON inside a string has little but escaped quotes. */
        const uint64_t escapes = quotes | (escapers & ~before_quote ? escapers & before_escaped(at) : 0);
        const uint64_t tails = escapes << 1 | (in_cell ? quotes << 2 : 0);
        const size_t size =
            lowest_bit((block_string_stops(at) & ~(escapes | tails)) | UINT64_C(1) << ESCAPE_STRIDE);
        if (size < ESCAPE_STRIDE)
            return at + size;
        at += ESCAPE_STRIDE + lowest_bit(~(tails >> ESCAPE_STRIDE));
    }
}

PS_HOT const char *find_string_end(const char *at, bool in_cell) {
    uint32_t stops;
    while (!(stops = string_stops(at)))
        at += 32;
    at += lowest_bit(stops);
    if (!PS_LIKELY(*at == '"'))
        at = pass_escapes(at, in_cell);
    return *at == '"' ? at : NULL;
}

APART const char *string_end(const char *at) {
    return find_string_end(at, false);
}

/* One bit for each byte that is followed by a 'u' and, if four digits come next, by a code beyond ASCII. */
PS_HOT uint64_t before_high_code(const char *at) {
    const uint64_t zeros = block_equals(load_block(at + 2), '0');
    return block_equals(load_block(at + 1), 'u') &
           (~(zeros & zeros >> 1) | non_digits(at + 4) | (uint64_t)non_digits(at + 36) << 32);
}

/* Within JSON that is itself inside a string, passes over plain bytes and the usual escapes. They have one
 * backslash if they are the outer text's, two if the inner one's, and three if both escape a slash. A longer
 * run stops it at the first. */
APART const char *pass_inner_escapes(const char *at) {
    for (;; at += 64) {
        const block next = load_block(at + 1);
        const uint64_t backslashes = block_equals(load_block(at), '\\');
        const uint64_t lasts = backslashes & before_escaped(at) & ~block_equals(next, '\\'),
                       slashes = lasts & block_equals(next, '/');
        const uint64_t ones = slashes | (lasts & before_high_code(at)), twos = backslashes & lasts >> 1,
                       threes = backslashes & twos >> 1 & slashes >> 2;
        const uint64_t others = block_string_stops(at) & ~(ones | twos | twos << 1 | threes);
        if (others)
            return at + lowest_bit(others);
    }
}

/* As find_string_end, within such JSON. Gives the backslash before the quote. */
static const char *find_inner_string_end(const char *at) {
    while (at) {
        const uint32_t stops = string_stops(at);
        at += stops ? lowest_bit(stops) : 32;
        if (!stops)
            continue;
        /* The inner text's escaped quotes come in ones and twos, which are quicker to take below. */
        if (!ps_json_quote_bytes(at) && at[3] != '"')
            at = pass_inner_escapes(at);
        if (*at != '\\' || ps_json_quote_bytes(at))
            return *at == '\\' ? at : NULL;
        if (at[1] != '\\')
            at = ps_json_escape_is_inert(at) ? ps_json_escape_end(at) : NULL;
        else if (at[2] == '\\')
            at = at[3] == '\\' || at[3] == '/' ? at + 4
                 : ps_json_quote_bytes(at + 2) ? ps_json_escape_end(at + 2)
                                               : NULL;
        else
            at = at[2] == '"' ? NULL : ps_json_escape_end(at + 1);
    }
    return NULL;
}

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
