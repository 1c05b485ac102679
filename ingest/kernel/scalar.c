/* The portable kernel: plain C, eight bytes at a time. */
#include "ingest/kernel/prelude.h"

#include "ingest/kernel/digits.inc"

typedef const char *block;

static const uint64_t low_bits = 0x7F7F7F7F7F7F7F7FU;

/* Gathers the top bit of each byte. */
PS_HOT uint32_t top_bits(uint64_t word) {
    return (uint32_t)(((word & ~low_bits) >> 7) * 0x0102040810204080U >> 56);
}

PS_HOT uint64_t zero_bytes(uint64_t word) {
    return ~(((word & low_bits) + low_bits) | word);
}

PS_HOT block load_block(const char *at) {
    return at;
}

PS_HOT uint64_t block_equals(block bytes, char byte) {
    uint64_t mask = 0;
    for (size_t i = 0; i < 64; i += 8)
        mask |= (uint64_t)top_bits(zero_bytes(load_word(bytes + i) ^ repeated(byte))) << i;
    return mask;
}

PS_HOT uint32_t lowest_bit(uint64_t bits) {
    return (uint32_t)__builtin_ctzll(bits | UINT64_C(1) << 63);
}

PS_HOT uint64_t prefix_xor(uint64_t bits) {
    for (unsigned shift = 1; shift < 64; shift *= 2)
        bits ^= bits << shift;
    return bits;
}

PS_HOT void write_places(uint32_t *edges, uint32_t base, uint64_t bits) {
    for (; bits; bits &= bits - 1)
        *edges++ = base + (uint32_t)__builtin_ctzll(bits);
}

PS_HOT uint32_t differences(const char *left, const char *right) {
    uint32_t same = 0;
    for (size_t i = 0; i < 32; i += 8)
        same |= top_bits(zero_bytes(load_word(left + i) ^ load_word(right + i))) << i;
    return ~same;
}

PS_HOT uint32_t string_stops(const char *at) {
    uint32_t mask = 0;
    for (size_t i = 0; i < 32; i += 8) {
        uint64_t word = load_word(at + i);
        mask |= top_bits(zero_bytes(word ^ repeated('"')) | zero_bytes(word ^ repeated('\\')) |
                         zero_bytes(word & repeated('\xE0')))
                << i;
    }
    return mask;
}

PS_HOT uint32_t non_ascii(const char *at) {
    uint32_t mask = 0;
    for (size_t i = 0; i < 32; i += 8)
        mask |= top_bits(load_word(at + i)) << i;
    return mask;
}

PS_HOT bool fits_stencil(const char *row, size_t size, const ps_stencil *stencil) {
    uint8_t wrong = 0;
#pragma omp simd reduction(| : wrong)
    for (size_t at = 0; at < size; at++)
        wrong |= (uint8_t)(((uint8_t)((uint8_t)row[at] - stencil->lowest[at]) > stencil->spread[at]) |
                           (row[at] == '\\'));
    return !wrong;
}

PS_HOT uint32_t clock_seconds(const char *time, const ps_day_memo *memo) {
    uint8_t values[PS_MEMO_BYTES], wrong = 0;
    for (size_t i = 0; i < PS_MEMO_BYTES; i++) {
        values[i] = (uint8_t)(time[i] ^ memo->text[i]);
        wrong |= values[i] > memo->limits[i];
    }
    return wrong ? NOT_A_NUMBER
                 : ((values[11] * 10U + values[12]) * 60 + values[14] * 10U + values[15]) * 60 +
                       values[17] * 10U + values[18];
}

PS_HOT void convert_numbers(const uint64_t *words, const uint64_t *sizes, uint32_t *numbers) {
    for (size_t i = 0; i < 4; i++) {
        uint64_t values = sizes[i] - 1 < 8 ? digit_values((const char *)&words[i + 1], sizes[i]) : UINT64_MAX;
        numbers[i] = above_nine(values) ? NOT_A_NUMBER : number_of(values);
    }
}

PS_HOT bool decode_wallet(const char *digits, uint8_t key[PS_MARK_KEY_BYTES]) {
    return ps_hex_decode(digits, PS_WALLET_BYTES, key);
}

PS_HOT bool decode_uuid(const char *text, uint8_t key[PS_MARK_KEY_BYTES]) {
    return ps_player_from_text((ps_slice){text, 36}, key).tag == PS_TAG_UUID;
}

#define KERNEL ps_kernel_scalar
#define KERNEL_NAME "scalar"
#include "ingest/kernel/kernel.inc"
