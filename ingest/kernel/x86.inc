/* What the AVX2 and AVX-512 kernels share: a field rarely fills more than 32 bytes. */

PS_HOT __m128i load_16(const void *at) {
    return _mm_loadu_si128(at);
}

PS_HOT __m256i load_32(const void *at) {
    return _mm256_loadu_si256(at);
}

PS_HOT uint32_t bits_of(__m256i bytes) {
    return (uint32_t)_mm256_movemask_epi8(bytes);
}

PS_HOT __m256i at_most(__m256i bytes, char highest) {
    return _mm256_cmpeq_epi8(_mm256_min_epu8(bytes, _mm256_set1_epi8(highest)), bytes);
}

PS_HOT uint64_t prefix_xor(uint64_t bits) {
    return (uint64_t)_mm_cvtsi128_si64(
        _mm_clmulepi64_si128(_mm_cvtsi64_si128((long long)bits), _mm_set1_epi8(-1), 0));
}

PS_HOT uint32_t differences(const char *left, const char *right) {
    return ~bits_of(_mm256_cmpeq_epi8(load_32(left), load_32(right)));
}

PS_HOT uint32_t string_stops(const char *at) {
    __m256i bytes = load_32(at);
    /* Flipping one bit moves the quote next to the controls, so that one comparison finds both. */
    return bits_of(_mm256_or_si256(at_most(_mm256_xor_si256(bytes, _mm256_set1_epi8(2)), ' '),
                                   _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8('\\'))));
}

PS_HOT uint32_t non_ascii(const char *at) {
    return bits_of(load_32(at));
}

/* Each digit's value; above 15 for any other byte. */
PS_HOT __m256i hex_values(__m256i text) {
    __m256i digit = _mm256_sub_epi8(
        _mm256_subs_epu8(_mm256_add_epi8(text, _mm256_set1_epi8((char)(255 - '9'))), _mm256_set1_epi8(6)),
        _mm256_set1_epi8((char)0xF0));
    __m256i letter = _mm256_adds_epu8(
        _mm256_sub_epi8(_mm256_or_si256(text, _mm256_set1_epi8(0x20)), _mm256_set1_epi8('a')),
        _mm256_set1_epi8(10));
    return _mm256_min_epu8(digit, letter);
}

PS_HOT void store_hex(__m256i values, uint8_t *bytes) {
    __m256i pairs = _mm256_maddubs_epi16(values, _mm256_set1_epi16(0x0110));
    _mm_storeu_si128((void *)bytes,
                     _mm_packus_epi16(_mm256_castsi256_si128(pairs), _mm256_extracti128_si256(pairs, 1)));
}

PS_HOT bool all_nibbles(__m256i values) {
    return _mm256_testz_si256(values, _mm256_set1_epi8((char)0xF0));
}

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
    return all_nibbles(values) &&
           (bits_of(_mm256_cmpeq_epi8(load_32(text), _mm256_set1_epi8('-'))) & dashes) == dashes;
}
