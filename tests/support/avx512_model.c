/* The AVX-512 kernel's own source, with its 512-bit instructions replaced by plain C, so that its logic
 * is tested on processors that lack them. */
#include <immintrin.h>
#include <stdint.h>
#include <string.h>

/* Before the replacements, which are not meant for xxHash. */
#include "aggregate/marks/width_class.h"

typedef union {
    uint8_t bytes[64];
    uint16_t pairs[32];
    uint32_t words[16];
    long long longs[8];
} wide;

static wide model_load(const void *at) {
    wide value;
    memcpy(&value, at, sizeof value);
    return value;
}

static void model_store(void *at, wide value) {
    memcpy(at, &value, sizeof value);
}

static wide model_repeat(uint32_t word) {
    wide value;
    for (int i = 0; i < 16; i++)
        value.words[i] = word;
    return value;
}

static uint64_t model_equal(wide a, wide b) {
    uint64_t mask = 0;
    for (int i = 0; i < 64; i++)
        mask |= (uint64_t)(a.bytes[i] == b.bytes[i]) << i;
    return mask;
}

static wide model_compress(wide rest, uint64_t mask, wide a) {
    for (int i = 0, kept = 0; i < 64; i++)
        if (mask >> i & 1)
            rest.bytes[kept++] = a.bytes[i];
    return rest;
}

static wide model_compress_pairs(wide rest, uint32_t mask, wide a) {
    for (int i = 0, kept = 0; i < 32; i++)
        if (mask >> i & 1)
            rest.pairs[kept++] = a.pairs[i];
    return rest;
}

static uint32_t model_equal_pairs(wide a, wide b) {
    uint32_t mask = 0;
    for (int i = 0; i < 32; i++)
        mask |= (uint32_t)(a.pairs[i] == b.pairs[i]) << i;
    return mask;
}

static wide model_subtract_pairs(uint32_t mask, wide a, wide b) {
    for (int i = 0; i < 32; i++)
        a.pairs[i] = mask >> i & 1 ? (uint16_t)(a.pairs[i] - b.pairs[i]) : 0;
    return a;
}

static wide model_highest_bytes(wide a, wide b) {
    for (int i = 0; i < 64; i++)
        a.bytes[i] = a.bytes[i] > b.bytes[i] ? a.bytes[i] : b.bytes[i];
    return a;
}

static wide model_widen(wide a) {
    wide value;
    for (int i = 0; i < 16; i++)
        value.words[i] = a.bytes[i];
    return value;
}

static wide model_add(wide a, wide b) {
    for (int i = 0; i < 16; i++)
        a.words[i] += b.words[i];
    return a;
}

static wide model_subtract_bytes(wide a, wide b) {
    for (int i = 0; i < 64; i++)
        a.bytes[i] -= b.bytes[i];
    return a;
}

static wide model_or(wide a, wide b) {
    for (int i = 0; i < 8; i++)
        a.longs[i] |= b.longs[i];
    return a;
}

static uint64_t model_above(wide a, wide b) {
    uint64_t mask = 0;
    for (int i = 0; i < 64; i++)
        mask |= (uint64_t)(a.bytes[i] > b.bytes[i]) << i;
    return mask;
}

static wide model_look_up(wide low, wide places, wide high) {
    for (int i = 0; i < 64; i++)
        places.bytes[i] = (places.bytes[i] & 64 ? high : low).bytes[places.bytes[i] & 63];
    return places;
}

/* The kernel's weights are positive, and too small to saturate. */
static wide model_weigh_pairs(wide a, wide weights) {
    wide value;
    for (size_t i = 0; i < 64; i += 2)
        value.pairs[i / 2] =
            (uint16_t)(a.bytes[i] * weights.bytes[i] + a.bytes[i + 1] * weights.bytes[i + 1]);
    return value;
}

static __m256i model_narrow(wide a) {
    uint8_t bytes[32];
    for (int i = 0; i < 32; i++)
        bytes[i] = (uint8_t)a.pairs[i];
    return _mm256_loadu_si256((const void *)bytes);
}

static wide model_look_up_64(wide places, wide table) {
    return model_look_up(table, places, table);
}

static wide model_blend_bytes(uint64_t mask, wide a, wide b) {
    for (int i = 0; i < 64; i++)
        a.bytes[i] = mask >> i & 1 ? b.bytes[i] : a.bytes[i];
    return a;
}

static uint64_t model_share_bits(wide a, wide b) {
    uint64_t mask = 0;
    for (int i = 0; i < 64; i++)
        mask |= (uint64_t)((a.bytes[i] & b.bytes[i]) != 0) << i;
    return mask;
}

static __m256i model_low_half(wide a) {
    return _mm256_loadu_si256((const void *)a.bytes);
}

static wide model_extend(__m256i half) {
    wide value = {{0}};
    _mm256_storeu_si256((void *)value.bytes, half);
    return value;
}

/* An instruction that works on 32-bit words, given what it makes of word `i`. */
#define MODEL_WORDS(name, word)         \
    static wide name(wide a, wide b) {  \
        wide value;                     \
        (void)b;                        \
        for (size_t i = 0; i < 16; i++) \
            value.words[i] = (word);    \
        return value;                   \
    }

MODEL_WORDS(model_subtract, a.words[i] - b.words[i])
MODEL_WORDS(model_xor, a.words[i] ^ b.words[i])
MODEL_WORDS(model_shift_left, a.words[i] << b.words[i])
MODEL_WORDS(model_leading_zeros, a.words[i] ? (uint32_t)__builtin_clz(a.words[i]) : 32)
MODEL_WORDS(model_weigh_words, (uint32_t)((int16_t)a.pairs[2 * i] * (int16_t)b.pairs[2 * i] +
                                          (int16_t)a.pairs[2 * i + 1] * (int16_t)b.pairs[2 * i + 1]))

/* Depending on the compiler and its options, any of these may be a macro already. */
#undef _mm512_cmpeq_epi16_mask
#undef _mm512_cmpeq_epi8_mask
#undef _mm512_cmpgt_epu8_mask
#undef _mm512_mask_blend_epi8
#undef _mm512_slli_epi32

#define __m512i wide
#define _kor_mask64(a, b) ((a) | (b))
#define _kortestz_mask64_u8(a, b) (((a) | (b)) == 0)
#define _mm512_add_epi32 model_add
#define _mm512_castsi512_si128(value) (value)
#define _mm512_castsi512_si256 model_low_half
#define _mm512_cmpeq_epi16_mask model_equal_pairs
#define _mm512_cmpeq_epi8_mask model_equal
#define _mm512_cmpgt_epu8_mask model_above
#define _mm512_cvtepi16_epi8 model_narrow
#define _mm512_cvtepu8_epi32 model_widen
#define _mm512_loadu_si512 model_load
#define _mm512_lzcnt_epi32(a) model_leading_zeros(a, model_repeat(0))
#define _mm512_madd_epi16 model_weigh_words
#define _mm512_maddubs_epi16 model_weigh_pairs
#define _mm512_mask_blend_epi8 model_blend_bytes
#define _mm512_mask_compress_epi16 model_compress_pairs
#define _mm512_mask_compress_epi8 model_compress
#define _mm512_maskz_sub_epi16 model_subtract_pairs
#define _mm512_max_epu8 model_highest_bytes
#define _mm512_movepi8_mask(a) model_share_bits(a, model_repeat(0x80808080U))
#define _mm512_or_si512 model_or
#define _mm512_permutex2var_epi8 model_look_up
#define _mm512_permutexvar_epi8 model_look_up_64
#define _mm512_set1_epi16(pair) model_repeat(0x00010001U * (uint16_t)(pair))
#define _mm512_set1_epi32(word) model_repeat((uint32_t)(word))
#define _mm512_set1_epi8(byte) model_repeat(0x01010101U * (uint8_t)(byte))
#define _mm512_set_epi64(h, g, f, e, d, c, b, a) ((wide){.longs = {a, b, c, d, e, f, g, h}})
#define _mm512_slli_epi32(a, count) model_shift_left(a, model_repeat(count))
#define _mm512_storeu_si512 model_store
#define _mm512_sub_epi16(a, b) model_subtract_pairs(UINT32_MAX, a, b)
#define _mm512_sub_epi32 model_subtract
#define _mm512_sub_epi8 model_subtract_bytes
#define _mm512_subs_epu8(a, b) model_subtract_bytes(model_highest_bytes(a, b), b)
#define _mm512_test_epi8_mask model_share_bits
#define _mm512_xor_si512 model_xor
#define _mm512_zextsi256_si512 model_extend
#define ps_kernel_avx512 avx512_model
#include "ingest/kernel/avx512.c" // NOLINT(bugprone-suspicious-include)
