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

typedef uint64_t sightings;

PS_HOT sightings note_byte(sightings seen, block bytes, char byte) {
    for (size_t i = 0; i < 64; i += 8)
        seen |= zero_bytes(load_word(bytes + i) ^ repeated(byte));
    return seen;
}

PS_HOT bool any_sighted(sightings seen) {
    return (seen & ~low_bits) != 0;
}

PS_HOT uint32_t lowest_bit(uint64_t bits) {
    return (uint32_t)__builtin_ctzll(bits | UINT64_C(1) << 63);
}

PS_HOT uint64_t lowest_bits(uint64_t bits, size_t count) {
    return bits & low_mask(count);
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

PS_HOT uint64_t stops_in_word(uint64_t word) {
    return (zero_bytes(word ^ repeated('"')) | zero_bytes(word ^ repeated('\\')) |
            zero_bytes(word & repeated('\xE0'))) &
           ~low_bits;
}

PS_HOT uint32_t string_stops(const char *at) {
    uint32_t mask = 0;
    for (size_t i = 0; i < 32; i += 8)
        mask |= top_bits(stops_in_word(load_word(at + i))) << i;
    return mask;
}

PS_HOT uint32_t non_digits(const char *at) {
    for (size_t i = 0; i < 32; i += 8) {
        const uint64_t others = above_nine(load_word(at + i) ^ repeated('0'));
        if (others)
            return 1U << (i + (size_t)__builtin_ctzll(others) / 8);
    }
    return 0;
}

PS_HOT uint32_t non_ascii(const char *at) {
    uint32_t mask = 0;
    for (size_t i = 0; i < 32; i += 8)
        mask |= top_bits(load_word(at + i)) << i;
    return mask;
}

typedef struct {
    const char *bytes;
    uint32_t mask;
} literal_head;

PS_HOT literal_head load_head(const char *bytes, uint32_t mask) {
    return (literal_head){bytes, mask};
}

PS_HOT bool has_head(const char *at, literal_head head) {
    return !(differences(at, head.bytes) & head.mask);
}

PS_HOT size_t plain_string_bytes(const char *at) {
    size_t size = 0;
    for (uint64_t stops; size < 64; size += 8)
        if ((stops = stops_in_word(load_word(at + size))))
            return size + (size_t)__builtin_ctzll(stops) / 8;
    return size;
}

PS_HOT uint64_t block_faults(const char *row, const ps_stencil *stencil, size_t first) {
    uint8_t wrong = 0;
#pragma omp simd reduction(| : wrong)
    for (size_t at = first; at < first + 64; at++)
        wrong |= (uint8_t)((uint8_t)row[at] - stencil->lowest[at]) > stencil->spread[at];
    return wrong;
}

PS_HOT sightings note_leap_faults(sightings seen, const char *row, const ps_stencil *stencil, size_t at,
                                  uint64_t free_bytes) {
    return block_faults(row, stencil, at) || block_equals(row + at, '\\') & free_bytes ? UINT64_MAX : seen;
}

PS_HOT bool fits_stencil(const char *row, const ps_stencil *stencil, size_t reach) {
    for (size_t at = 0; at < reach; at += 64)
        if (block_faults(row, stencil, at))
            return false;
    return true;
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

typedef bool hex_faults;
typedef ps_row_form row_reader;

PS_HOT hex_faults no_faults(void) {
    return false;
}

PS_HOT bool were_hex(hex_faults faults) {
    return !faults;
}

PS_HOT row_reader start_rows(ps_row_form form) {
    return form;
}

PS_HOT uint32_t stenciled_number(const char *row, const ps_stencil *stencil, size_t number) {
    /* Each weight is 0, 1 or 10. */
    const uint64_t weights = ps_lane_word(stencil->weights, number);
    return number_of(load_word(row + stencil->words_at[number]) &
                     ((weights | weights >> 1) & repeated(1)) * 15);
}

PS_HOT hex_faults read_row(const row_reader *form, hex_faults faults, const char *row,
                           const ps_stencil *stencil, size_t reach, bool is_text, ps_mark *mark,
                           ps_row_time *time) {
    (void)reach;
    const char *player = row + stencil->player_at;
    const uint32_t digits = stenciled_number(row, stencil, PS_TIME_DIGITS);
    /* A clock's colons were read as zeros. */
    time->seconds =
        form->is_clock ? digits / 1000000 * 3600 + digits / 1000 % 100 * 60 + digits % 100 : digits;
    time->duration = stenciled_number(row, stencil, PS_DURATION_DIGITS);
    *mark = (ps_mark){.game = stenciled_number(row, stencil, PS_GAME_DIGITS)};
    if (is_text)
        return faults;
    return !(form->player_tag == PS_TAG_UUID ? decode_uuid(player, mark->key)
                                             : decode_wallet(player, mark->key)) ||
           faults;
}

static void digest_bytes(ps_slice bytes, uint64_t seed, uint64_t digest[2]) {
    XXH128_hash_t hash = XXH3_128bits_withSeed(bytes.data, bytes.size, seed);
    digest[0] = hash.high64;
    digest[1] = hash.low64;
}

#define KERNEL ps_kernel_scalar
#define KERNEL_NAME "scalar"
#include "ingest/kernel/kernel.inc"
