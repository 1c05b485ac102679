/* What the AVX2 and AVX-512 kernels share: a field rarely fills more than 32 bytes. */
#define VECTOR_KERNEL

PS_HOT __m128i load_16(const void *at) {
    return _mm_loadu_si128(at);
}

PS_HOT __m256i load_32(const void *at) {
    return _mm256_loadu_si256(at);
}

/* GCC 12 builds a constant vector anew at each use, in three instructions. Hidden like this, it stays in a
 * register. */
PS_HOT __m256i splat(char byte) {
    __m256i bytes = _mm256_set1_epi8(byte);
    __asm__("" : "+x"(bytes));
    return bytes;
}

PS_HOT uint32_t bits_of(__m256i bytes) {
    return (uint32_t)_mm256_movemask_epi8(bytes);
}

PS_HOT __m256i at_most(__m256i bytes, char highest) {
    return _mm256_cmpeq_epi8(_mm256_min_epu8(bytes, splat(highest)), bytes);
}

PS_HOT uint32_t lowest_bit(uint64_t bits) {
    return (uint32_t)_tzcnt_u64(bits);
}

PS_HOT uint64_t lowest_bits(uint64_t bits, size_t count) {
    return _bzhi_u64(bits, (unsigned)count);
}

PS_HOT uint32_t differences(const char *left, const char *right) {
    return ~bits_of(_mm256_cmpeq_epi8(load_32(left), load_32(right)));
}

typedef struct {
    __m256i bytes;
    __m256i counted;
} literal_head;

PS_HOT literal_head load_head(const char *bytes, uint32_t mask) {
    const __m256i each_byte =
        _mm256_setr_epi64x(0, 0x0101010101010101, 0x0202020202020202, 0x0303030303030303);
    const __m256i own_bit = _mm256_set1_epi64x((long long)0x8040201008040201);
    const __m256i bits =
        _mm256_and_si256(_mm256_shuffle_epi8(_mm256_set1_epi32((int)mask), each_byte), own_bit);
    return (literal_head){load_32(bytes), _mm256_cmpeq_epi8(bits, own_bit)};
}

PS_HOT bool has_head(const char *at, literal_head head) {
    return _mm256_testz_si256(_mm256_xor_si256(load_32(at), head.bytes), head.counted);
}

PS_HOT uint32_t string_stops(const char *at) {
    __m256i bytes = load_32(at);
    /* Flipping one bit moves the quote next to the controls, so that one comparison finds both. */
    return bits_of(_mm256_or_si256(at_most(_mm256_xor_si256(bytes, splat(2)), ' '),
                                   _mm256_cmpeq_epi8(bytes, splat('\\'))));
}

/* A letter is the entry for its own low half. The 'b' has none, since the 'r' has its place. */
PS_HOT uint32_t escape_letters(const char *at) {
    enum { NONE = -1 };
    const __m256i bytes = load_32(at);
    const __m256i letters = _mm256_broadcastsi128_si256(_mm_setr_epi8(
        NONE, NONE, 'r', NONE, 't', NONE, 'f', NONE, NONE, NONE, NONE, NONE, '\\', NONE, 'n', '/'));
    return bits_of(_mm256_or_si256(_mm256_cmpeq_epi8(_mm256_shuffle_epi8(letters, bytes), bytes),
                                   _mm256_cmpeq_epi8(bytes, splat('b'))));
}

PS_HOT uint32_t non_digits(const char *at) {
    return bits_of(_mm256_adds_epu8(_mm256_xor_si256(load_32(at), splat('0')), splat(0x76)));
}

PS_HOT uint32_t non_ascii(const char *at) {
    return bits_of(_mm256_adds_epu8(load_32(at), splat(1)));
}

PS_HOT bool within_limits(const char *at, const char *text, const uint8_t *limits) {
    const __m256i excess = _mm256_subs_epu8(_mm256_xor_si256(load_32(at), load_32(text)), load_32(limits));
    return _mm256_testz_si256(excess, excess);
}

PS_HOT uint32_t clock_seconds(const char *time, const ps_day_memo *memo) {
    __m256i excess =
        _mm256_subs_epu8(_mm256_xor_si256(load_32(time), load_32(memo->text)), load_32(memo->limits));
    if (memo->size > 32)
        excess = _mm256_or_si256(
            excess, _mm256_subs_epu8(_mm256_xor_si256(load_32(time + 16), load_32(memo->text + 16)),
                                     load_32(memo->limits + 16)));
    /* From "HH:MM:SS", pairs of bytes give hours, tens of minutes, minutes and seconds. */
    __m128i digits = _mm_and_si128(_mm_loadl_epi64((const void *)(time + 11)), _mm_set1_epi8(15));
    __m128i parts =
        _mm_maddubs_epi16(digits, _mm_setr_epi8(10, 1, 0, 10, 1, 0, 10, 1, 0, 0, 0, 0, 0, 0, 0, 0));
    uint64_t halves =
        (uint64_t)_mm_cvtsi128_si64(_mm_madd_epi16(parts, _mm_setr_epi16(3600, 60, 60, 1, 0, 0, 0, 0)));
    return PS_LIKELY(_mm256_testz_si256(excess, excess)) ? (uint32_t)(halves + (halves >> 32)) : NOT_A_NUMBER;
}

PS_HOT void convert_numbers(const uint64_t *words, const uint64_t *sizes, uint32_t *numbers) {
    const __m256i ones = splat(-1), zero = _mm256_setzero_si256();
    /* A shift by 64 or more gives 0, so a wrong size keeps no byte. */
    __m256i kept = _mm256_sllv_epi64(
        ones, _mm256_sub_epi64(_mm256_set1_epi64x(64), _mm256_slli_epi64(load_32(sizes), 3)));
    __m256i values = _mm256_and_si256(_mm256_xor_si256(load_32(words), splat('0')), kept);
    __m256i valid = _mm256_andnot_si256(_mm256_cmpeq_epi64(kept, zero),
                                        _mm256_cmpeq_epi64(_mm256_subs_epu8(values, splat(9)), zero));
    __m256i fours = _mm256_madd_epi16(_mm256_maddubs_epi16(values, _mm256_set1_epi16(0x010A)),
                                      _mm256_set1_epi32(0x00010064));
    __m256i whole =
        _mm256_add_epi64(_mm256_mul_epu32(fours, _mm256_set1_epi64x(10000)), _mm256_srli_epi64(fours, 32));
    whole = _mm256_permutevar8x32_epi32(_mm256_or_si256(whole, _mm256_xor_si256(valid, ones)),
                                        _mm256_setr_epi32(0, 2, 4, 6, 0, 0, 0, 0));
    _mm_storeu_si128((void *)numbers, _mm256_castsi256_si128(whole));
}

/* Each digit's value; above 15 for any other byte. A byte's low half says what to take from it if it is a
 * decimal digit, and what if it is a letter. */
PS_HOT __m256i hex_values(__m256i text) {
    enum { NONE = -128, LETTER = 'a' - 10 };
    const __m256i of_digit = _mm256_broadcastsi128_si256(
        _mm_setr_epi8('0', '0', '0', '0', '0', '0', '0', '0', '0', '0', NONE, NONE, NONE, NONE, NONE, NONE));
    const __m256i of_letter =
        _mm256_broadcastsi128_si256(_mm_setr_epi8(NONE, LETTER, LETTER, LETTER, LETTER, LETTER, LETTER, NONE,
                                                  NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE));
    return _mm256_min_epu8(
        _mm256_sub_epi8(text, _mm256_shuffle_epi8(of_digit, text)),
        _mm256_sub_epi8(_mm256_or_si256(text, splat(0x20)), _mm256_shuffle_epi8(of_letter, text)));
}

PS_HOT uint32_t non_hex(const char *at) {
    return bits_of(_mm256_adds_epu8(hex_values(load_32(at)), splat(0x70)));
}

PS_HOT void store_hex(__m256i values, uint8_t *bytes) {
    __m256i pairs = _mm256_maddubs_epi16(values, _mm256_set1_epi16(0x0110));
    _mm_storeu_si128((void *)bytes,
                     _mm_packus_epi16(_mm256_castsi256_si128(pairs), _mm256_extracti128_si256(pairs, 1)));
}

PS_HOT bool all_nibbles(__m256i values) {
    return _mm256_testz_si256(values, splat((char)0xF0));
}

/* The 64 bytes that end with a wallet's digits give a mark when pairs of them are weighed so: zeros, which
 * are also a wallet's tag, and then the key. */
static const uint64_t wallet_weights[8] = {0,
                                           0,
                                           0,
                                           0x0110011001100110,
                                           0x0110011001100110,
                                           0x0110011001100110,
                                           0x0110011001100110,
                                           0x0110011001100110};

PS_HOT bool decode_wallet(const char *digits, uint8_t key[PS_MARK_KEY_BYTES]) {
    __m256i front = hex_values(load_32(digits)), back = hex_values(load_32(digits + 8));
    store_hex(back, key + 4);
    store_hex(front, key);
    return all_nibbles(_mm256_or_si256(front, back));
}

PS_HOT bool decode_uuid(const char *text, uint8_t key[PS_MARK_KEY_BYTES]) {
    /* The first 16 digits lie in bytes 0 to 17, and the last 16 in bytes 19 to 35. */
    __m256i early = _mm256_set_m128i(load_16(text + 19), load_16(text));
    __m256i late = _mm256_set_m128i(load_16(text + 20), load_16(text + 2));
    __m256i from_early = _mm256_setr_epi8(0, 1, 2, 3, 4, 5, 6, 7, -1, -1, -1, -1, -1, -1, -1, -1, 0, 1, 2, 3,
                                          -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1);
    __m256i from_late = _mm256_setr_epi8(-1, -1, -1, -1, -1, -1, -1, -1, 7, 8, 9, 10, 12, 13, 14, 15, -1, -1,
                                         -1, -1, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    __m256i values = hex_values(
        _mm256_or_si256(_mm256_shuffle_epi8(early, from_early), _mm256_shuffle_epi8(late, from_late)));
    uint32_t dashes = 1U << 8 | 1U << 13 | 1U << 18 | 1U << 23;
    store_hex(values, key);
    return all_nibbles(values) && (bits_of(_mm256_cmpeq_epi8(load_32(text), splat('-'))) & dashes) == dashes;
}

/* A row's digits are weighed and added in pairs, by its template; then the pairs; then a number's two halves.
 */
typedef struct {
    __m256i by_half;
    __m256i by_packed_pair[2]; /* As `by_pair`, with the two middle quarters swapped. */
    const uint64_t *by_pair;
} row_reader;

PS_HOT row_reader start_rows(ps_row_form form) {
    static const uint64_t clock = 0x0001003C0001003C, number = 0x0001006400010064, key = 0x0100000101000001;
    static const uint64_t by_pair[2][8] = {{number, number, number, key, key, key, key, key},
                                           {clock, number, number, key, key, key, key, key}};
    const uint64_t *own = by_pair[form.is_clock];
    return (row_reader){_mm256_setr_epi32(form.is_clock ? 0x1003C : 0x12710, 0x12710, 0x12710, 0, 0, 0, 0, 0),
                        {_mm256_loadu2_m128i((const void *)(own + 4), (const void *)own),
                         _mm256_loadu2_m128i((const void *)(own + 6), (const void *)(own + 2))},
                        own};
}

/* `halves` has those of the three numbers, and then the key. */
PS_HOT void store_row(const row_reader *reader, __m256i halves, ps_mark *mark, ps_row_time *time) {
    const __m256i numbers = _mm256_madd_epi16(halves, reader->by_half);
    _mm_storel_epi64((void *)time, _mm256_castsi256_si128(numbers));
    _mm256_storeu_si256((void *)mark, _mm256_blend_epi32(halves, numbers, 4));
}
