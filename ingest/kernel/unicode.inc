/* Ids beyond ASCII that stand for themselves. What is refused here is still read rightly, by cell.c. */

/* A character that is cut short must show within the block. */
enum { LONGEST_UNICODE_BYTES = 64 - 3 };

/* By its first two bytes, which it shares with a few characters that are not trimmed. */
PS_HOT bool may_be_trimmed(const char *character) {
    const unsigned first = (uint8_t)character[0], both = first << 8 | (uint8_t)character[1];
    return (first == 0xC2) | (both == 0xE19A) | ((both | 1) == 0xE281) | (both == 0xE380) | (both == 0xEFBB);
}

/* Well-formed UTF-8 below U+40000, with no quote, backslash or ASCII control, and with nothing beyond ASCII
 * to trim at either end. The text is not empty. */
PS_HOT bool is_plain_unicode(const char *at, size_t size) {
    if (size > LONGEST_UNICODE_BYTES)
        return false;
    const block bytes = load_block(at);
    const uint64_t own = lowest_bits(UINT64_MAX, size);
    const uint64_t leads = block_above(bytes, 0xBF) & own, of_three = block_above(bytes, 0xDF) & own,
                   of_four = block_above(bytes, 0xEF) & own;
    const uint64_t followers = (block_above(bytes, 0x7F) & own) ^ leads;
    const uint64_t next_is_high = block_above(bytes, 0x9F) >> 1;
    const uint64_t overlong = (leads & ~block_above(bytes, 0xC1)) |
                              (block_equals(bytes, (char)0xE0) & ~next_is_high) |
                              (of_four & ~(block_above(bytes, 0x8F) >> 1));
    const uint64_t surrogates = block_equals(bytes, (char)0xED) & next_is_high;
    const uint64_t barred = block_string_stops(at) | block_equals(bytes, 0x7F) | block_above(bytes, 0xF0);
    if ((followers ^ (leads << 1 | of_three << 2 | of_four << 3)) | ((overlong | surrogates | barred) & own))
        return false;
    return !may_be_trimmed(at) && !may_be_trimmed(at + 63 - __builtin_clzll(own ^ followers));
}
