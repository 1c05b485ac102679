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

#define KERNEL ps_kernel_avx2
#define KERNEL_NAME "avx2"
#include "ingest/kernel/kernel.inc"
