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

PS_HOT uint64_t stencil_faults(const char *row, const ps_stencil *stencil, size_t at) {
    block bytes = load_block(row + at);
    return _mm512_cmpgt_epu8_mask(_mm512_sub_epi8(bytes, _mm512_loadu_si512(stencil->lowest + at)),
                                  _mm512_loadu_si512(stencil->spread + at)) |
           block_equals(bytes, '\\');
}

PS_HOT bool fits_stencil(const char *row, size_t size, const ps_stencil *stencil) {
    uint64_t faults = stencil_faults(row, stencil, 0) | stencil_faults(row, stencil, 64);
    for (size_t at = 128; at < size; at += 64)
        faults |= stencil_faults(row, stencil, at);
    return !faults;
}

PS_HOT block add_wallet(block faults, const char *digits, ps_mark *mark) {
    /* For each ASCII byte: its value as a hex digit, or the top bit. */
    const long long none = (long long)0x8080808080808080, letters = (long long)0x800F0E0D0C0B0A80;
    const block below_64 = _mm512_set_epi64((long long)0x8080808080800908, 0x0706050403020100, none, none,
                                            none, none, none, none);
    const block from_64 = _mm512_set_epi64(none, none, none, letters, none, none, none, letters);
    block text = load_block(digits - BEFORE_WALLET),
          values = _mm512_permutex2var_epi8(below_64, text, from_64);
    _mm256_storeu_si256(
        (void *)mark, _mm512_cvtepi16_epi8(_mm512_maddubs_epi16(values, _mm512_loadu_si512(wallet_weights))));
    return _mm512_or_si512(faults, _mm512_or_si512(values, text));
}

PS_HOT bool were_wallets(block faults) {
    return !(_mm512_cmpgt_epu8_mask(faults, _mm512_set1_epi8(127)) >> BEFORE_WALLET);
}

#define KERNEL ps_kernel_avx512
#define KERNEL_NAME "avx512"
#include "ingest/kernel/kernel.inc"
