/* Turns masks into the places of their bits. AVX2 cannot count zeros in a vector, but a float's exponent is
 * the number of its highest bit. So these take eight half words at once. */

PS_HOT uint64_t write_some(uint32_t *edges, uint32_t base, uint64_t bits, int count) {
#pragma GCC unroll 8
    for (int i = 0; i < count; i++) {
        edges[i] = base + (uint32_t)_tzcnt_u64(bits);
        bits = _blsr_u64(bits);
        /* Keeps the compiler from gathering the places into a vector, which is slower than storing each. */
        __asm__("" ::: "memory");
    }
    return bits;
}

PS_HOT void write_places(uint32_t *edges, uint32_t base, uint64_t bits) {
    /* Writing a few too many is cheaper than a branch on how many there are. */
    bits = write_some(edges, base, bits, 4);
    for (edges += 4; bits; edges += 4)
        bits = write_some(edges, base, bits, 4);
}

PS_HOT __m256i without_lowest(__m256i lanes) {
    return _mm256_and_si256(lanes, _mm256_add_epi32(lanes, splat(-1)));
}

/* Of each lane's only bit. */
PS_HOT __m256i places_of(__m256i lanes, uint32_t base) {
    enum { BIAS = 127 };
    const __m256i floats = _mm256_castps_si256(_mm256_cvtepi32_ps(lanes));
    const __m256i starts = _mm256_add_epi32(_mm256_set1_epi32((int)(base - BIAS)),
                                            _mm256_setr_epi32(0, 32, 64, 96, 128, 160, 192, 224));
    return _mm256_add_epi32(starts, _mm256_srli_epi32(_mm256_add_epi32(floats, floats), 24));
}

#define LANE(set, i) (((set) >> (i)&1U) * (i) << 4 * __builtin_popcount((set) % (1U << (i))))
#define LANES_1(set) \
    (LANE(set, 1) | LANE(set, 2) | LANE(set, 3) | LANE(set, 4) | LANE(set, 5) | LANE(set, 6) | LANE(set, 7))
#define LANES_4(set) LANES_1(set), LANES_1((set) + 1), LANES_1((set) + 2), LANES_1((set) + 3)
#define LANES_16(set) LANES_4(set), LANES_4((set) + 4), LANES_4((set) + 8), LANES_4((set) + 12)
#define LANES_64(set) LANES_16(set), LANES_16((set) + 16), LANES_16((set) + 32), LANES_16((set) + 48)

/* For each set of eight lanes, their numbers in order, in four bits each. */
static const uint32_t lane_numbers[256] = {LANES_64(0U), LANES_64(64U), LANES_64(128U), LANES_64(192U)};

PS_HOT uint32_t *write_lone_places(uint32_t *edges, uint32_t base, __m256i lanes) {
    const __m256i empty = _mm256_cmpeq_epi32(lanes, _mm256_setzero_si256());
    const uint32_t filled = (uint32_t)_mm256_movemask_ps(_mm256_castsi256_ps(empty)) ^ 0xFF;
    const __m256i order = _mm256_srlv_epi32(_mm256_set1_epi32((int)lane_numbers[filled]),
                                            _mm256_setr_epi32(0, 4, 8, 12, 16, 20, 24, 28));
    _mm256_storeu_si256((void *)edges, _mm256_permutevar8x32_epi32(places_of(lanes, base), order));
    return edges + __builtin_popcount(filled);
}

/* Takes the next four bits out of each lane. `fours[i]` gets the places of lane i, and then of lane i + 4. */
PS_HOT __m256i take_four_places(__m256i lanes, uint32_t base, __m256i fours[4]) {
    __m256i nth[4];
#pragma GCC unroll 4
    for (size_t i = 0; i < 4; i++) {
        const __m256i later = without_lowest(lanes);
        nth[i] = places_of(_mm256_xor_si256(lanes, later), base);
        lanes = later;
    }
    const __m256i low[2] = {_mm256_unpacklo_epi32(nth[0], nth[1]), _mm256_unpacklo_epi32(nth[2], nth[3])},
                  high[2] = {_mm256_unpackhi_epi32(nth[0], nth[1]), _mm256_unpackhi_epi32(nth[2], nth[3])};
    fours[0] = _mm256_unpacklo_epi64(low[0], low[1]);
    fours[1] = _mm256_unpackhi_epi64(low[0], low[1]);
    fours[2] = _mm256_unpacklo_epi64(high[0], high[1]);
    fours[3] = _mm256_unpackhi_epi64(high[0], high[1]);
    return lanes;
}

/* Each lane's spare places are overwritten by the next lane's. */
PS_HOT uint32_t *write_lanes(uint32_t *edges, const uint64_t bits[4], __m256i (*fours)[4], size_t rounds) {
    /* Volatile, since a load is cheaper than taking a lane out of a vector. */
    const volatile uint32_t *lanes = (const uint32_t *)bits;
#pragma GCC unroll 8
    for (size_t lane = 0; lane < 8; lane++) {
#pragma GCC unroll 2
        for (size_t round = 0; round < rounds; round++)
            _mm_storeu_si128((void *)(edges + 4 * round),
                             lane < 4 ? _mm256_castsi256_si128(fours[round][lane % 4])
                                      : _mm256_extracti128_si256(fours[round][lane % 4], 1));
        edges += __builtin_popcount(lanes[lane]);
    }
    return edges;
}

#define FEW_PLACES

PS_HOT uint32_t *write_few_places(uint32_t *edges, uint32_t base, const uint64_t bits[4]) {
    __m256i fours[2][4], rest = take_four_places(load_32(bits), base, fours[0]);
    if (PS_LIKELY(_mm256_testz_si256(rest, rest)))
        return write_lanes(edges, bits, fours, 1);
    rest = take_four_places(rest, base, fours[1]);
    return _mm256_testz_si256(rest, rest) ? write_lanes(edges, bits, fours, 2) : NULL;
}

#define SPARSE_PLACES

PS_HOT uint32_t *write_sparse_places(uint32_t *edges, uint32_t base, const uint64_t bits[8]) {
    const __m256i front = load_32(bits), back = load_32(bits + 4);
    const __m256i more = _mm256_or_si256(without_lowest(front), without_lowest(back));
    if (PS_LIKELY(_mm256_testz_si256(more, more)))
        return write_lone_places(write_lone_places(edges, base, front), base + 256, back);
    edges = write_few_places(edges, base, bits);
    return edges ? write_few_places(edges, base + 256, bits + 4) : NULL;
}
