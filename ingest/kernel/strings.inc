/* Finds where a JSON string ends, and checks its escapes. */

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

/* Within JSON that is itself inside a string, the usual escapes are the outer text's of a slash or of a code
 * beyond ASCII, with one backslash; the inner text's, with two; and a slash that both escape, with three. */
PS_HOT bool looks_usual_inside(const char *at) {
    if (at[1] == '\\')
        return at[2] != '\\' || at[3] == '/';
    return at[1] == '/' || (at[1] == 'u' && (memcmp(at + 2, "00", 2) != 0 || at[4] > '9'));
}

/* Passes over plain bytes and valid escapes of those kinds. Any other stops it at its first backslash. */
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
    for (size_t escapes = 0; at;) {
        const uint32_t stops = string_stops(at);
        at += stops ? lowest_bit(stops) : 32;
        if (!stops)
            continue;
        /* A lone escape is quicker to take below. */
        if (*at == '\\' && escapes++ > 0 && looks_usual_inside(at))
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
