/* The kernel for AVX-512 with VBMI2: Ice Lake, Zen 4 and later. */
#include <immintrin.h>

#include "ingest/kernel/prelude.h"

#include "ingest/kernel/digits.inc"
#include "ingest/kernel/x86.inc"

#include "ingest/kernel/records.inc"

typedef __m512i block;

PS_HOT block load_block(const char *at) {
    return _mm512_loadu_si512(at);
}

/* As splat, for a block. The tests' model of these instructions has no such register. */
PS_HOT block splat_block(char byte) {
    block bytes = _mm512_set1_epi8(byte);
#ifdef __AVX512F__
    __asm__("" : "+v"(bytes));
#endif
    return bytes;
}

PS_HOT uint64_t block_equals(block bytes, char byte) {
    return _mm512_cmpeq_epi8_mask(bytes, splat_block(byte));
}

PS_HOT void store_either(uint64_t *mask, block bytes, char one, char other) {
    *mask = block_equals(bytes, one) | block_equals(bytes, other);
}

/* A byte that was seen leaves all ones. A mask for each block would cost more. */
typedef block sightings;

PS_HOT sightings note_byte(sightings seen, block bytes, char byte) {
    return _mm512_max_epu8(seen, _mm512_xor_si512(bytes, _mm512_set1_epi8((char)~byte)));
}

PS_HOT bool any_sighted(sightings seen) {
    return block_equals(seen, -1) != 0;
}

PS_HOT block byte_numbers(void) {
    return _mm512_set_epi64(0x3F3E3D3C3B3A3938, 0x3736353433323130, 0x2F2E2D2C2B2A2928, 0x2726252423222120,
                            0x1F1E1D1C1B1A1918, 0x1716151413121110, 0x0F0E0D0C0B0A0908, 0x0706050403020100);
}

/* The places of the low two bytes of each four, in two blocks. */
PS_HOT block low_halves(void) {
    return _mm512_set_epi64(0x7D7C797875747170, 0x6D6C696865646160, 0x5D5C595855545150, 0x4D4C494845444140,
                            0x3D3C393835343130, 0x2D2C292825242120, 0x1D1C191815141110, 0x0D0C090805040100);
}

/* The first 16 of the chosen bytes. On Zen, zeroing the rest would wait for the register's old value. */
PS_HOT block pick_bytes(uint64_t chosen, block bytes) {
    return _mm512_cvtepu8_epi32(_mm512_castsi512_si128(_mm512_mask_compress_epi8(bytes, chosen, bytes)));
}

#define SPARSE_PLACES

PS_HOT uint32_t *write_sparse_places(uint32_t *edges, uint32_t base, const uint64_t bits[8]) {
    const block bytes = _mm512_loadu_si512(bits);
    const uint64_t any = _mm512_test_epi8_mask(bytes, bytes);
    if (!PS_LIKELY(__builtin_popcountll(any) <= 16 &&
                   !_mm512_test_epi8_mask(bytes, _mm512_sub_epi8(bytes, _mm512_set1_epi8(1)))))
        return NULL;
    const block last_bits = _mm512_add_epi32(_mm512_slli_epi32(pick_bytes(any, byte_numbers()), 3),
                                             _mm512_set1_epi32((int)base + 31));
    _mm512_storeu_si512(edges, _mm512_sub_epi32(last_bits, _mm512_lzcnt_epi32(pick_bytes(any, bytes))));
    return edges + __builtin_popcountll(any);
}

PS_HOT void write_places(uint32_t *edges, uint32_t base, uint64_t bits) {
    for (;; edges += 16) {
        const block places = pick_bytes(bits, byte_numbers());
        _mm512_storeu_si512(edges, _mm512_add_epi32(places, _mm512_set1_epi32((int)base)));
        if (__builtin_popcountll(bits) <= 16)
            return;
        bits = _pdep_u64(~UINT64_C(0xFFFF), bits);
    }
}

/* Leaves out a second half that is beyond `reach`, where that is known without a test. */
PS_HOT block load_within(const void *bytes, size_t at, size_t reach) {
    const char *start = (const char *)bytes + at;
    return __builtin_constant_p(reach) && reach <= at + 32 ? _mm512_zextsi256_si512(load_32(start))
                                                           : load_block(start);
}

PS_HOT __mmask64 block_faults(const char *row, const ps_row_template *row_template, size_t at, size_t reach) {
    return _mm512_cmpgt_epu8_mask(
        _mm512_sub_epi8(load_within(row, at, reach), load_within(row_template->lowest, at, reach)),
        load_within(row_template->spread, at, reach));
}

PS_HOT bool pair_fits(const char *row, const ps_row_template *row_template, size_t at, size_t reach) {
    return _kortestz_mask64_u8(block_faults(row, row_template, at, reach),
                               block_faults(row, row_template, at + 64, reach));
}

PS_HOT bool fits_template(const char *row, const ps_row_template *row_template, size_t reach) {
    if (reach <= 64)
        return !block_faults(row, row_template, 0, reach);
    return pair_fits(row, row_template, 0, reach) &&
           (reach <= 128 || pair_fits(row, row_template, 128, reach));
}

typedef __mmask64 leap_faults;

PS_HOT leap_faults note_leap_faults(leap_faults seen, const char *row, const ps_leap *leap, size_t at) {
    const leap_faults faults =
        _kor_mask64(block_faults(row, &leap->ranges, at, PS_TEMPLATE_BYTES),
                    _mm512_cmpeq_epi8_mask(load_block(row + at), load_block(leap->barred + at)));
    return at == 0 ? faults : _kor_mask64(seen, faults);
}

PS_HOT bool any_leap_fault(leap_faults seen) {
    return seen != 0;
}

PS_HOT uint64_t block_string_stops(const char *at) {
    const block bytes = load_block(at);
    /* Flipping one bit moves the quote next to the controls, so that one comparison finds both. */
    return _kor_mask64(_mm512_cmpgt_epu8_mask(splat_block('!'), _mm512_xor_si512(bytes, splat_block(2))),
                       block_equals(bytes, '\\'));
}

PS_HOT size_t plain_string_bytes(const char *at) {
    return _tzcnt_u64(block_string_stops(at));
}

typedef block hex_faults;

PS_HOT hex_faults no_faults(void) {
    return _mm512_set1_epi8(0);
}

/* Each digit's value, or the top bit, for bytes from '0' to 'o': their low six bits tell them apart. */
PS_HOT block look_up_hex(block text) {
    const long long none = (long long)0x8080808080808080, letters = (long long)0x800F0E0D0C0B0A80;
    return _mm512_permutexvar_epi8(text, _mm512_set_epi64((long long)0x8080808080800908, 0x0706050403020100,
                                                          none, letters, none, none, none, letters));
}

/* Without a key in hex, half a block holds a row's digits. */
PS_HOT void read_short_row(const row_reader *reader, __m256i digits, const ps_row_template *row_template,
                           ps_mark *mark, ps_row_time *time) {
    const __m256i pairs =
        _mm256_maddubs_epi16(_mm256_and_si256(digits, splat(15)), load_32(row_template->weights));
    const __m256i fours = _mm256_madd_epi16(pairs, load_32(reader->by_pair));
    const __m128i halves =
        _mm_packus_epi32(_mm256_castsi256_si128(fours), _mm256_extracti128_si256(fours, 1));
    store_row(reader, _mm256_zextsi128_si256(halves), mark, time);
}

PS_HOT hex_faults read_row(const row_reader *reader, hex_faults faults, const char *row,
                           const ps_row_template *row_template, size_t reach, uint32_t tag, ps_mark *mark,
                           ps_row_time *time) {
    const block places = _mm512_loadu_si512(row_template->places);
    block digits = reach <= 64
                       ? _mm512_permutexvar_epi8(places, load_block(row))
                       : _mm512_permutex2var_epi8(load_block(row), places, load_within(row, 64, reach));
    if (reach > 128)
        digits = _mm512_mask_blend_epi8(
            _mm512_movepi8_mask(places), digits,
            _mm512_permutex2var_epi8(load_block(row + 128), places, load_block(row + 192)));
    if (tag == PS_TAG_LIMIT) {
        read_short_row(reader, _mm512_castsi512_si256(digits), row_template, mark, time);
        return faults;
    }
    const block values = look_up_hex(digits),
                pairs = _mm512_maddubs_epi16(values, _mm512_loadu_si512(row_template->weights));
    const block fours = _mm512_madd_epi16(pairs, _mm512_loadu_si512(reader->by_pair));
    store_row(reader, _mm512_castsi512_si256(_mm512_permutexvar_epi8(low_halves(), fours)), mark, time);
    return _mm512_or_si512(faults, values);
}

PS_HOT hex_faults add_wallet(hex_faults faults, const char *digits, ps_mark *mark) {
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

PS_HOT bool were_hex(hex_faults faults) {
    return !(_mm512_cmpgt_epu8_mask(faults, _mm512_set1_epi8(127)) >> BEFORE_WALLET);
}

#define READS_BY_SIZE
#include "ingest/kernel/avx512_sizes.inc"

#define KERNEL ps_kernel_avx512
#define KERNEL_NAME "avx512"
#include "ingest/kernel/kernel.inc"
