/* The kernel for AVX-512 with VBMI2: Ice Lake, Zen 4 and later. */
#include <immintrin.h>

#include "ingest/kernel/prelude.h"

#include "ingest/kernel/digits.inc"
#include "ingest/kernel/x86.inc"

typedef __m512i block;

PS_HOT block load_block(const char *at) {
    return _mm512_loadu_si512(at);
}

PS_HOT uint64_t block_equals(block bytes, char byte) {
    return _mm512_cmpeq_epi8_mask(bytes, _mm512_set1_epi8(byte));
}

PS_HOT void write_places(uint32_t *edges, uint32_t base, uint64_t bits) {
    const __m512i numbers =
        _mm512_set_epi64(0x3F3E3D3C3B3A3938, 0x3736353433323130, 0x2F2E2D2C2B2A2928, 0x2726252423222120,
                         0x1F1E1D1C1B1A1918, 0x1716151413121110, 0x0F0E0D0C0B0A0908, 0x0706050403020100);
    for (;; edges += 16) {
        __m512i places =
            _mm512_cvtepu8_epi32(_mm512_castsi512_si128(_mm512_maskz_compress_epi8(bits, numbers)));
        _mm512_storeu_si512(edges, _mm512_add_epi32(places, _mm512_set1_epi32((int)base)));
        if (__builtin_popcountll(bits) <= 16)
            return;
        bits = _pdep_u64(~UINT64_C(0xFFFF), bits);
    }
}

#define KERNEL ps_kernel_avx512
#define KERNEL_NAME "avx512"
#include "ingest/kernel/kernel.inc"
