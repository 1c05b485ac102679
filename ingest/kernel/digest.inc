/* XXH3-128 of a long text, as xxHash's specification defines it. The library's own loop loads each stripe
 * three times and is not unrolled, which takes half as long again. The tests hold this one to the library's.
 */

#ifdef __AVX512F__
typedef uint64_t lanes __attribute__((vector_size(64)));
#define multiply_low_halves(a, b) (lanes) _mm512_mul_epu32((__m512i)(a), (__m512i)(b))
#define swap_neighbours(words) (lanes) _mm512_shuffle_epi32((__m512i)(words), 0x4E)
#else
typedef uint64_t lanes __attribute__((vector_size(32)));
#define multiply_low_halves(a, b) (lanes) _mm256_mul_epu32((__m256i)(a), (__m256i)(b))
#define swap_neighbours(words) (lanes) _mm256_shuffle_epi32((__m256i)(words), 0x4E)
#endif

/* Keeps the compiler from loading a stripe again, and from regrouping the sums. */
PS_HOT lanes in_register(lanes words) {
    __asm__("" : "+v"(words));
    return words;
}

enum {
    STRIPE_BYTES = 64,
    SECRET_BYTES = XXH3_SECRET_DEFAULT_SIZE,
    STRIPES_IN_ROUND = (SECRET_BYTES - STRIPE_BYTES) / 8,
    VECTORS = STRIPE_BYTES / sizeof(lanes)
};

/* The text's words belong in their neighbours' lanes, and are swapped there only when the sums are needed. */
typedef struct {
    lanes products[VECTORS];
    lanes words[VECTORS];
} stripe_sums;

PS_HOT lanes load_lanes(const char *at, size_t number) {
    lanes value;
    memcpy(&value, at + number * sizeof value, sizeof value);
    return value;
}

PS_HOT void add_stripe(stripe_sums *sums, const char *stripe, const char *secret) {
#pragma GCC unroll 2
    for (size_t i = 0; i < VECTORS; i++) {
        const lanes words = in_register(load_lanes(stripe, i)), keyed = words ^ load_lanes(secret, i);
        sums->products[i] = in_register(sums->products[i] + multiply_low_halves(keyed, keyed >> 32));
        sums->words[i] = in_register(sums->words[i] + words);
    }
}

PS_HOT void scramble(stripe_sums *sums, const char *secret) {
    const lanes zero = {0}, prime = zero + 0x9E3779B1U;
#pragma GCC unroll 2
    for (size_t i = 0; i < VECTORS; i++) {
        lanes sum = sums->products[i] + swap_neighbours(sums->words[i]);
        sum ^= sum >> 47 ^ load_lanes(secret, i);
        sums->products[i] = multiply_low_halves(sum, prime) + (multiply_low_halves(sum >> 32, prime) << 32);
        sums->words[i] = zero;
    }
}

static uint64_t merge_sums(const uint64_t sums[8], const char *secret, uint64_t hash) {
    for (size_t i = 0; i < 8; i += 2)
        hash += ps_fold_multiply(sums[i] ^ ps_word_at(secret, i), sums[i + 1] ^ ps_word_at(secret, i + 1));
    hash = (hash ^ hash >> 37) * 0x165667919E3779F9U;
    return hash ^ hash >> 32;
}

static void digest_bytes(ps_slice bytes, uint64_t seed, uint64_t digest[2]) {
    enum { ROUND_BYTES = STRIPES_IN_ROUND * STRIPE_BYTES };
    if (bytes.size < ROUND_BYTES) {
        ps_kernel_scalar.digest(bytes, seed, digest);
        return;
    }
    uint64_t totals[8] = {0xC2B2AE3DU,         0x9E3779B185EBCA87U, 0xC2B2AE3D27D4EB4FU, 0x165667B19E3779F9U,
                          0x85EBCA77C2B2AE63U, 0x85EBCA77U,         0x27D4EB2F165667C5U, 0x9E3779B1U};
    _Alignas(64) char secret[SECRET_BYTES];
    XXH3_generateSecret_fromSeed(secret, seed);
    stripe_sums sums = {0};
    for (size_t i = 0; i < VECTORS; i++)
        sums.products[i] = load_lanes((const char *)totals, i);
    const char *at = bytes.data, *end = at + bytes.size;
    for (; end - at > ROUND_BYTES; at += ROUND_BYTES) {
#pragma GCC unroll 16
        for (size_t i = 0; i < STRIPES_IN_ROUND; i++) {
            __builtin_prefetch(at + (i + 12) * STRIPE_BYTES);
            add_stripe(&sums, at + i * STRIPE_BYTES, secret + 8 * i);
        }
        scramble(&sums, secret + SECRET_BYTES - STRIPE_BYTES);
    }
    for (size_t i = 0; end - at > STRIPE_BYTES; i++, at += STRIPE_BYTES)
        add_stripe(&sums, at, secret + 8 * i);
    add_stripe(&sums, end - STRIPE_BYTES, secret + SECRET_BYTES - STRIPE_BYTES - 7);
    for (size_t i = 0; i < VECTORS; i++) {
        const lanes sum = sums.products[i] + swap_neighbours(sums.words[i]);
        memcpy((char *)totals + i * sizeof sum, &sum, sizeof sum);
    }
    digest[0] =
        merge_sums(totals, secret + SECRET_BYTES - STRIPE_BYTES - 11, ~(bytes.size * 0xC2B2AE3D27D4EB4FU));
    digest[1] = merge_sums(totals, secret + 11, bytes.size * 0x9E3779B185EBCA87U);
}
