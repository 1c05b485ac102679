/* What aggregate/marks/absorb.inc needs, with AVX2. */

PS_HOT uint64_t record_hash(const char *record, size_t width, uint64_t factor) {
    uint64_t hash = factor;
#pragma GCC unroll 7
    for (size_t i = 1; i < width / 8; i++)
        hash = _mm_crc32_u64(hash, ps_word_at(record, i));
    return hash;
}

PS_HOT uint64_t records_differ(const char *slot, const char *record, size_t width) {
    __m256i equal = _mm256_cmpeq_epi32(load_32(record), load_32(slot));
    if (width > 32)
        equal = _mm256_blend_epi32(equal, _mm256_set1_epi32(-1), 1);
    for (size_t at = 32; at < width; at += 32)
        equal = _mm256_and_si256(equal, _mm256_cmpeq_epi32(load_32(record + at), load_32(slot + at)));
    return ps_unforeseeable(
        -(uint64_t)((uint32_t)_mm256_movemask_ps(_mm256_castsi256_ps(equal)) < (width > 32 ? 0xFFU : 0xFEU)));
}
