/* Unicode, hex and digits, and showing strangers' text safely. Nothing here depends on the locale. */
#ifndef PS_BASE_TEXT_H
#define PS_BASE_TEXT_H

#include <stdio.h>

#include "base/buffer.h"

enum { PS_REPLACEMENT_CHARACTER = 0xFFFD };

static inline bool ps_is_digit(char byte) {
    return byte >= '0' && byte <= '9';
}

/* 0 to 15, or -1. */
int ps_hex_value(char digit);
/* Reads `2 * size` digits of either case. */
bool ps_hex_decode(const char *digits, size_t size, uint8_t *bytes);
/* Appends "0x" and lower-case digits. */
void ps_hex_add(ps_buffer *out, const void *bytes, size_t size);
/* Appends the bytes that "0x..." stands for. */
bool ps_hex_parse(ps_slice text, ps_buffer *out);

/* How many digits follow one another from `from` on. */
size_t ps_count_digits(ps_slice text, size_t from);
/* Decimal digits alone. */
bool ps_parse_u64(ps_slice text, uint64_t *value);

/* The length of the valid UTF-8 character that `text` starts with, or 0. */
size_t ps_utf8_next(ps_slice text, uint32_t *code);
bool ps_utf8_valid(ps_slice text);
void ps_utf8_add(ps_buffer *out, uint32_t code);
/* Appends `text` with U+FFFD for each NUL and each byte that is not UTF-8. */
void ps_utf8_add_mended(ps_buffer *out, ps_slice text);

/* Without Unicode white space at either end. */
ps_slice ps_trim(ps_slice text);
/* Whether both are ASCII above the space, which nothing trims. */
bool ps_has_plain_ends(ps_slice text);

/* Text by value, for use inside a printf call. */
typedef struct {
    char text[256];
} ps_phrase;

ps_phrase ps_phrase_of(const char *format, ...) PS_PRINTF(1, 2);

/* Appends `text` with escapes for whatever could steer a terminal: controls, direction marks, broken
 * UTF-8. Past `max_characters` it ends in "...". */
void ps_add_printable(ps_buffer *out, ps_slice text, size_t max_characters);
/* A printable excerpt, and the same in double quotes. */
ps_phrase ps_printable(ps_slice text, size_t max_characters);
ps_phrase ps_quoted(ps_slice text);
/* 1234567 as "1,234,567". */
ps_phrase ps_grouped(uint64_t value);
/* "1 row", "2,000 rows". */
ps_phrase ps_counted(uint64_t count, const char *noun);
/* Edits that turn one word into the other, for "did you mean". */
size_t ps_edit_distance(const char *left, const char *right);

#endif
