/* The portable kernel: C with the compiler's own vectors of 16 bytes, which most processors have in some
 * form. */
#include "ingest/kernel/prelude.h"

#include "ingest/kernel/digits.inc"

typedef const char *block;

typedef uint8_t bytes_16 __attribute__((vector_size(16), aligned(1)));
typedef uint64_t words_2 __attribute__((vector_size(16)));

PS_HOT bytes_16 load_16(const void *at) {
    return *(const bytes_16 *)at;
}

/* Gathers one bit of each byte of a comparison's result. */
PS_HOT uint32_t bits_of(words_2 results) {
    const words_2 bits = results & 0x8040201008040201U;
    return (uint32_t)(bits[0] * repeated(1) >> 56 | (bits[1] * repeated(1) >> 56) << 8);
}

PS_HOT block load_block(const char *at) {
    return at;
}

PS_HOT uint64_t block_equals(block bytes, char byte) {
    uint64_t mask = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < 64; i += 16)
        mask |= (uint64_t)bits_of((words_2)(load_16(bytes + i) == (uint8_t)byte)) << i;
    return mask;
}

PS_HOT void store_either(uint64_t *mask, block bytes, char one, char other) {
    *mask = block_equals(bytes, one) | block_equals(bytes, other);
}

typedef words_2 sightings;

PS_HOT sightings note_byte(sightings seen, block bytes, char byte) {
#pragma GCC unroll 4
    for (size_t i = 0; i < 64; i += 16)
        seen |= (words_2)(load_16(bytes + i) == (uint8_t)byte);
    return seen;
}

PS_HOT bool any_sighted(sightings seen) {
    return (seen[0] | seen[1]) != 0;
}

PS_HOT uint32_t lowest_bit(uint64_t bits) {
    return (uint32_t)__builtin_ctzll(bits | UINT64_C(1) << 63);
}

PS_HOT uint64_t lowest_bits(uint64_t bits, size_t count) {
    return bits & low_mask(count);
}

PS_HOT void write_places(uint32_t *edges, uint32_t base, uint64_t bits) {
    for (; bits; bits &= bits - 1)
        *edges++ = base + (uint32_t)__builtin_ctzll(bits);
}

PS_HOT uint32_t differences(const char *left, const char *right) {
    return bits_of((words_2)(load_16(left) != load_16(right))) |
           bits_of((words_2)(load_16(left + 16) != load_16(right + 16))) << 16;
}

PS_HOT words_2 stops_in_16(const char *at) {
    const bytes_16 bytes = load_16(at);
    return (words_2)((bytes == '"') | (bytes == '\\') | (bytes < ' '));
}

PS_HOT uint32_t string_stops(const char *at) {
    return bits_of(stops_in_16(at)) | bits_of(stops_in_16(at + 16)) << 16;
}

PS_HOT words_2 escape_letters_in_16(const char *at) {
    const bytes_16 bytes = load_16(at);
    return (words_2)((bytes == '\\') | (bytes == '/') | (bytes == 'b') | (bytes == 'f') | (bytes == 'n') |
                     (bytes == 'r') | (bytes == 't'));
}

PS_HOT uint32_t escape_letters(const char *at) {
    return bits_of(escape_letters_in_16(at)) | bits_of(escape_letters_in_16(at + 16)) << 16;
}

PS_HOT uint32_t non_digits(const char *at) {
    return bits_of((words_2)(load_16(at) - '0' > 9)) | bits_of((words_2)(load_16(at + 16) - '0' > 9)) << 16;
}

PS_HOT words_2 non_hex_in_16(const char *at) {
    return (words_2)((load_16(at) - '0' > 9) & ((load_16(at) | 0x20) - 'a' > 5));
}

PS_HOT uint32_t non_hex(const char *at) {
    return bits_of(non_hex_in_16(at)) | bits_of(non_hex_in_16(at + 16)) << 16;
}

PS_HOT uint32_t non_ascii(const char *at) {
    return bits_of((words_2)(load_16(at) > 126)) | bits_of((words_2)(load_16(at + 16) > 126)) << 16;
}

typedef struct {
    bytes_16 bytes[2];
    bytes_16 counted[2];
} literal_head;

PS_HOT literal_head load_head(const char *bytes, uint32_t mask) {
    literal_head head = {{load_16(bytes), load_16(bytes + 16)}, {{0}}};
    memset(head.counted, UINT8_MAX, (size_t)__builtin_popcount(mask));
    return head;
}

PS_HOT bool has_head(const char *at, literal_head head) {
    return !any_sighted((words_2)(((load_16(at) ^ head.bytes[0]) & head.counted[0]) |
                                  ((load_16(at + 16) ^ head.bytes[1]) & head.counted[1])));
}

PS_HOT uint64_t block_string_stops(const char *at) {
    return string_stops(at) | (uint64_t)string_stops(at + 32) << 32;
}

PS_HOT size_t plain_string_bytes(const char *at) {
    for (size_t size = 0; size < 64; size += 16) {
        const words_2 stops = stops_in_16(at + size);
        if (any_sighted(stops))
            return size + (size_t)__builtin_ctz(bits_of(stops));
    }
    return 64;
}

PS_HOT sightings note_outside(sightings seen, const char *row, const ps_row_template *row_template,
                              size_t from, size_t to) {
    for (size_t at = from; at < to; at += 16)
        seen |= (words_2)(load_16(row + at) - load_16(row_template->lowest + at) >
                          load_16(row_template->spread + at));
    return seen;
}

typedef sightings leap_faults;
#define any_leap_fault any_sighted

PS_HOT leap_faults note_leap_faults(leap_faults seen, const char *row, const ps_leap *leap, size_t at) {
    for (size_t part = at; part < at + 64; part += 16)
        seen |= (words_2)(load_16(row + part) == load_16(leap->barred + part));
    return note_outside(seen, row, &leap->ranges, at, at + 64);
}

PS_HOT bool fits_template(const char *row, const ps_row_template *row_template, size_t reach) {
    return !any_sighted(note_outside((sightings){0}, row, row_template, 0, reach));
}

PS_HOT bool within_limits(const char *at, const char *text, const uint8_t *limits) {
    return !any_sighted((words_2)(((load_16(at) ^ load_16(text)) > load_16(limits)) |
                                  ((load_16(at + 16) ^ load_16(text + 16)) > load_16(limits + 16))));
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

PS_HOT uint32_t templated_number(const char *row, const ps_row_template *row_template, size_t number) {
    /* Each weight is 0, 1 or 10. */
    const uint64_t weights = ps_word_at(row_template->weights, number);
    return number_of(load_word(row + row_template->words_at[number]) &
                     ((weights | weights >> 1) & repeated(1)) * 15);
}

PS_HOT hex_faults read_row(const row_reader *form, hex_faults faults, const char *row,
                           const ps_row_template *row_template, size_t reach, uint32_t tag, ps_mark *mark,
                           ps_row_time *time) {
    (void)reach;
    const char *player = row + row_template->player_at;
    const uint32_t digits = templated_number(row, row_template, PS_TIME_DIGITS);
    /* A clock's colons were read as zeros. */
    time->seconds =
        form->is_clock ? digits / 1000000 * 3600 + digits / 1000 % 100 * 60 + digits % 100 : digits;
    time->duration = templated_number(row, row_template, PS_DURATION_DIGITS);
    *mark = (ps_mark){.game = templated_number(row, row_template, PS_GAME_DIGITS)};
    if (tag == PS_TAG_LIMIT)
        return faults;
    return !(tag == PS_TAG_UUID ? decode_uuid(player, mark->key) : decode_wallet(player, mark->key)) ||
           faults;
}

#define KERNEL ps_kernel_scalar
#define KERNEL_NAME "scalar"
#include "ingest/kernel/kernel.inc"
