/* The kernel for AVX2 with BMI2 and carry-less multiplication. */
#include <immintrin.h>

#include "ingest/kernel/prelude.h"

#include "ingest/kernel/digits.inc"
#include "ingest/kernel/x86.inc"

typedef struct {
    __m256i low;
    __m256i high;
} block;

PS_HOT block load_block(const char *at) {
    return (block){load_32(at), load_32(at + 32)};
}

PS_HOT uint64_t block_equals(block bytes, char byte) {
    __m256i wanted = _mm256_set1_epi8(byte);
    return bits_of(_mm256_cmpeq_epi8(bytes.low, wanted)) |
           (uint64_t)bits_of(_mm256_cmpeq_epi8(bytes.high, wanted)) << 32;
}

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

PS_HOT __m256i stencil_faults(const char *row, const ps_stencil *stencil, size_t at) {
    __m256i bytes = load_32(row + at);
    __m256i excess = _mm256_subs_epu8(_mm256_sub_epi8(bytes, load_32(stencil->lowest + at)),
                                      load_32(stencil->spread + at));
    return _mm256_or_si256(excess, _mm256_cmpeq_epi8(bytes, splat('\\')));
}

PS_HOT bool fits_stencil(const char *row, size_t size, const ps_stencil *stencil) {
    __m256i faults = stencil_faults(row, stencil, 0);
#pragma GCC unroll 3
    for (size_t at = 32; at < 128; at += 32)
        faults = _mm256_or_si256(faults, stencil_faults(row, stencil, at));
    for (size_t at = 128; at < size; at += 32)
        faults = _mm256_or_si256(faults, stencil_faults(row, stencil, at));
    return _mm256_testz_si256(faults, faults);
}

PS_HOT block add_wallet(block faults, const char *digits, ps_mark *mark) {
    __m256i low = hex_values(load_32(digits - BEFORE_WALLET)), high = hex_values(load_32(digits + 8));
    __m256i bytes = _mm256_packus_epi16(_mm256_maddubs_epi16(low, load_32(wallet_weights)),
                                        _mm256_maddubs_epi16(high, load_32(wallet_weights + 4)));
    _mm256_storeu_si256((void *)mark, _mm256_permute4x64_epi64(bytes, 0xD8));
    return (block){_mm256_or_si256(faults.low, low), _mm256_or_si256(faults.high, high)};
}

PS_HOT bool were_wallets(block faults) {
    return all_nibbles(_mm256_or_si256(_mm256_permute4x64_epi64(faults.low, 0xFF), faults.high));
}

#define KERNEL ps_kernel_avx2
#define KERNEL_NAME "avx2"
#include "ingest/kernel/kernel.inc"
