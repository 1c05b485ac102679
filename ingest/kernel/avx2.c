/* The kernel for AVX2 with BMI2. */
#include <immintrin.h>

#include "ingest/kernel/prelude.h"

#include "ingest/kernel/digits.inc"
#include "ingest/kernel/x86.inc"

#include "ingest/kernel/avx2_places.inc"
#include "ingest/kernel/records.inc"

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

PS_HOT __m256i is_either(__m256i bytes, char one, char other) {
    return _mm256_or_si256(_mm256_cmpeq_epi8(bytes, _mm256_set1_epi8(one)),
                           _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8(other)));
}

/* Volatile, so that each half is stored as it is: joining them costs more. */
PS_HOT void store_either(uint64_t *mask, block bytes, char one, char other) {
    volatile uint32_t *halves = (uint32_t *)mask;
    halves[0] = bits_of(is_either(bytes.low, one, other));
    halves[1] = bits_of(is_either(bytes.high, one, other));
}

typedef __m256i sightings;

PS_HOT sightings note_byte(sightings seen, block bytes, char byte) {
    const __m256i wanted = splat(byte);
    return _mm256_or_si256(
        seen, _mm256_or_si256(_mm256_cmpeq_epi8(bytes.low, wanted), _mm256_cmpeq_epi8(bytes.high, wanted)));
}

PS_HOT bool any_sighted(sightings seen) {
    return !_mm256_testz_si256(seen, seen);
}

PS_HOT __m256i template_faults(const char *row, const ps_row_template *row_template, size_t at) {
    return _mm256_subs_epu8(_mm256_sub_epi8(load_32(row + at), load_32(row_template->lowest + at)),
                            load_32(row_template->spread + at));
}

PS_HOT bool fits_template(const char *row, const ps_row_template *row_template, size_t reach) {
    __m256i faults =
        _mm256_or_si256(template_faults(row, row_template, 0), template_faults(row, row_template, 32));
#pragma GCC unroll 2
    for (size_t at = 64; at < reach; at += 32)
        faults = _mm256_or_si256(faults, template_faults(row, row_template, at));
    return _mm256_testz_si256(faults, faults);
}

typedef sightings leap_faults;
#define any_leap_fault any_sighted

PS_HOT leap_faults note_leap_faults(leap_faults seen, const char *row, const ps_leap *leap, size_t at) {
#pragma GCC unroll 2
    for (size_t half = at; half < at + 64; half += 32)
        seen = _mm256_or_si256(
            seen, _mm256_or_si256(template_faults(row, &leap->ranges, half),
                                  _mm256_cmpeq_epi8(load_32(row + half), load_32(leap->barred + half))));
    return seen;
}

PS_HOT uint64_t block_string_stops(const char *at) {
    return string_stops(at) | (uint64_t)string_stops(at + 32) << 32;
}

PS_HOT size_t plain_string_bytes(const char *at) {
    const uint32_t stops = string_stops(at);
    return stops ? lowest_bit(stops) : 32 + _tzcnt_u32(string_stops(at + 32));
}

typedef block hex_faults;

PS_HOT hex_faults no_faults(void) {
    return (block){_mm256_setzero_si256(), _mm256_setzero_si256()};
}

PS_HOT __m256i spread_word(const char *at) {
    return _mm256_set1_epi64x((long long)load_word(at));
}

/* Packing two vectors takes their first halves, and then their second. So of the 64 digits, one vector has
 * the first and the third quarter, and the other the second and the fourth. */
PS_HOT __m256i quarters(__m128i first, const void *second) {
    return _mm256_inserti128_si256(_mm256_castsi128_si256(first), load_16(second), 1);
}

PS_HOT __m256i weigh_digits(const row_reader *reader, const ps_row_template *row_template, __m256i values,
                            size_t half) {
    return _mm256_madd_epi16(_mm256_maddubs_epi16(values, load_32(row_template->packing_weights + 32 * half)),
                             reader->by_packed_pair[half]);
}

PS_HOT hex_faults read_row(const row_reader *reader, hex_faults faults, const char *row,
                           const ps_row_template *row_template, size_t reach, uint32_t tag, ps_mark *mark,
                           ps_row_time *time) {
    (void)reach;
    const char *player = row + row_template->player_at;
    const int16_t *words_at = row_template->words_at;
    __m256i early = _mm256_blend_epi32(spread_word(row + words_at[PS_TIME_DIGITS]),
                                       spread_word(row + words_at[PS_DURATION_DIGITS]), 0x0C);
    const __m128i game = load_16(row + words_at[PS_GAME_DIGITS]);
    __m256i late = _mm256_and_si256(_mm256_zextsi128_si256(game), splat(15));
    if (tag == PS_TAG_WALLET) {
        early = hex_values(_mm256_blend_epi32(early, load_32(player - 8), 0xF0));
        late = hex_values(quarters(_mm_blend_epi32(game, load_16(player - 8), 0x0C), player + 24));
        faults = (block){_mm256_or_si256(faults.low, early), _mm256_or_si256(faults.high, late)};
    } else {
        early = _mm256_and_si256(early, _mm256_zextsi128_si256(_mm_set1_epi8(15)));
    }
    early = weigh_digits(reader, row_template, early, 0);
    late = weigh_digits(reader, row_template, late, 1);
    store_row(reader, _mm256_packus_epi32(early, late), mark, time);
    return tag != PS_TAG_UUID || decode_uuid(player, mark->key) ? faults : (block){faults.low, splat(-1)};
}

PS_HOT hex_faults add_wallet(hex_faults faults, const char *digits, ps_mark *mark) {
    const __m256i early = hex_values(load_32(digits - 8)),
                  late = hex_values(quarters(load_16(digits - 8), digits + 24));
    _mm256_storeu_si256((void *)mark,
                        _mm256_packus_epi16(_mm256_maddubs_epi16(early, load_32(wallet_weights + 1)),
                                            _mm256_maddubs_epi16(late, load_32(wallet_weights + 2))));
    return (block){_mm256_or_si256(faults.low, early), _mm256_or_si256(faults.high, late)};
}

/* Only the player's digits count. */
PS_HOT bool were_hex(hex_faults faults) {
    return all_nibbles(_mm256_or_si256(_mm256_permute4x64_epi64(faults.low, 0xEE),
                                       _mm256_permute4x64_epi64(faults.high, 0xE5)));
}

#define KERNEL ps_kernel_avx2
#define KERNEL_NAME "avx2"
#include "ingest/kernel/kernel.inc"
