/* Ids beyond ASCII that stand for themselves. What is refused here is still read rightly, by cell.c. */

/* Eight patterns of four bytes. The first byte is the lowest. */
typedef struct {
    __m256i masks;
    __m256i values;
} patterns;

/* The constants, which a loop makes once. The compiler would make them anew for each id. */
typedef struct {
    /* A byte is barred if its entries in all three tables share a bit. */
    __m256i by_high_half;
    __m256i by_low_half;
    __m256i by_next_high_half;
    /* Less these, a byte keeps its top bit if it leads at least so many, or lies past the planes. */
    __m256i to_lead[3];
    __m256i to_far_planes;
    __m256i low_half;
    __m256i lowest_lead;
    __m256i ascii;
    /* A character at an end that is cut short, or may be trimmed. */
    patterns starts;
    patterns ends;
} unicode_check;

PS_HOT __m256i half_byte_table(const uint8_t entries[16], uint8_t in_all) {
    return _mm256_broadcastsi128_si256(load_16(entries)) | splat((char)in_all);
}

PS_HOT unicode_check start_unicode_check(void) {
    enum { CONTROL = 1, QUOTE = 2, BACKSLASH = 4, DELETE = 8, SURROGATE = 16 };
    enum { OVERLONG_2 = 32, OVERLONG_3 = 64, OVERLONG_4 = 128 };
    static const uint8_t by_high[16] = {[0x0] = CONTROL,
                                        [0x1] = CONTROL,
                                        [0x2] = QUOTE,
                                        [0x5] = BACKSLASH,
                                        [0x7] = DELETE,
                                        [0xC] = OVERLONG_2,
                                        [0xE] = OVERLONG_3 | SURROGATE,
                                        [0xF] = OVERLONG_4};
    static const uint8_t by_low[16] = {[0x0] = OVERLONG_2 | OVERLONG_3 | OVERLONG_4,
                                       [0x1] = OVERLONG_2,
                                       [0x2] = QUOTE,
                                       [0xC] = BACKSLASH,
                                       [0xD] = SURROGATE,
                                       [0xF] = DELETE};
    static const uint8_t by_next[16] = {
        [0x8] = OVERLONG_3 | OVERLONG_4, [0x9] = OVERLONG_3, [0xA] = SURROGATE, [0xB] = SURROGATE};
    /* Masks, and then values. Five know the characters around U+0080, U+1680, U+2000, U+3000 and U+FEFF by
     * their first bytes. The other three are a first byte that leads nothing, repeated, and last leads that
     * lack bytes. */
    static const uint32_t starts[2][8] = {{0xFF, 0xFFFF, 0xFEFF, 0xFFFF, 0xFFFF, 0xC0, 0xC0, 0xC0},
                                          {0xC2, 0x9AE1, 0x80E2, 0x80E3, 0xBBEF, 0x80, 0x80, 0x80}};
    static const uint32_t ends[2][8] = {
        {0xFF0000, 0xFFFF00, 0xFEFF00, 0xFFFF00, 0xFFFF00, 0xC0000000, 0xE00000, 0xF000},
        {0xC20000, 0x9AE100, 0x80E200, 0x80E300, 0xBBEF00, 0xC0000000, 0xE00000, 0xF000}};
    return (unicode_check){half_byte_table(by_high, 0),
                           half_byte_table(by_low, CONTROL),
                           half_byte_table(by_next, CONTROL | QUOTE | BACKSLASH | DELETE | OVERLONG_2),
                           {splat(0xC0 - 0x80), splat(0xE0 - 0x80), splat(0xF0 - 0x80)},
                           splat(0xF1 - 0x80),
                           splat(0x0F),
                           splat((char)0xC0),
                           splat(0x7F),
                           {load_32(starts[0]), load_32(starts[1])},
                           {load_32(ends[0]), load_32(ends[1])}};
}

PS_HOT __m256i barred_bytes(const unicode_check *check, const char *at) {
    const __m256i high = _mm256_srli_epi16(load_32(at), 4), next = _mm256_srli_epi16(load_32(at + 1), 4);
    return _mm256_shuffle_epi8(check->by_high_half, high & check->low_half) &
           _mm256_shuffle_epi8(check->by_low_half, load_32(at) & check->low_half) &
           _mm256_shuffle_epi8(check->by_next_high_half, next & check->low_half);
}

/* One bit for each of 32 bytes that is barred, or that does not fit the leads before it. */
PS_HOT uint32_t unicode_faults(const unicode_check *check, const char *at) {
    const __m256i must_follow = _mm256_subs_epu8(load_32(at - 1), check->to_lead[0]) |
                                _mm256_subs_epu8(load_32(at - 2), check->to_lead[1]) |
                                _mm256_subs_epu8(load_32(at - 3), check->to_lead[2]);
    const __m256i follows = _mm256_cmpgt_epi8(check->lowest_lead, load_32(at));
    return bits_of((must_follow ^ follows) | _mm256_subs_epu8(load_32(at), check->to_far_planes) |
                   _mm256_adds_epu8(barred_bytes(check, at), check->ascii));
}

PS_HOT __m256i matches(const char *at, patterns own) {
    return _mm256_cmpeq_epi32(_mm256_set1_epi32((int)load_word(at)) & own.masks, own.values);
}

/* Well-formed UTF-8 below U+40000, with no quote, backslash or ASCII control, and with nothing beyond ASCII
 * to trim at either end. The text is not empty. The bytes around it can only get it refused. */
PS_HOT bool is_plain_unicode(const unicode_check *check, const char *at, size_t size) {
    uint64_t faults = bits_of(matches(at, check->starts) | matches(at + size - 4, check->ends));
    for (; !PS_LIKELY(size <= 32); at += 32, size -= 32)
        faults |= unicode_faults(check, at);
    return !(faults | lowest_bits(unicode_faults(check, at), size));
}
