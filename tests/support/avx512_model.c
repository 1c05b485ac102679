/* The AVX-512 kernel's own source, with its few 512-bit instructions replaced by plain C, so that its logic
 * is tested on processors that lack them. */
#include <immintrin.h>
#include <stdint.h>
#include <string.h>

/* Before the replacements, which are not meant for xxHash. */
#include "engine/minutes/lane.h"

typedef union {
    uint8_t bytes[64];
    uint32_t words[16];
    uint64_t longs[8];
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

static wide model_compress(uint64_t mask, wide a) {
    wide value = {{0}};
    for (int i = 0, kept = 0; i < 64; i++)
        if (mask >> i & 1)
            value.bytes[kept++] = a.bytes[i];
    return value;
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

#define __m512i wide
#define _mm512_loadu_si512 model_load
#define _mm512_storeu_si512 model_store
#define _mm512_set1_epi8(byte) model_repeat(0x01010101U * (uint8_t)(byte))
#define _mm512_set1_epi32(word) model_repeat((uint32_t)(word))
#define _mm512_set_epi64(h, g, f, e, d, c, b, a) ((wide){.longs = {a, b, c, d, e, f, g, h}})
#undef _mm512_cmpeq_epi8_mask
#define _mm512_cmpeq_epi8_mask model_equal
#define _mm512_maskz_compress_epi8 model_compress
#define _mm512_castsi512_si128(value) (value)
#define _mm512_cvtepu8_epi32 model_widen
#define _mm512_add_epi32 model_add
#define ps_kernel_avx512 avx512_model
#include "ingest/kernel/avx512.c" // NOLINT(bugprone-suspicious-include)
