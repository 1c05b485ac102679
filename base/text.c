#include "base/text.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

#include "base/memory.h"

int ps_hex_value(char digit) {
    if (ps_is_digit(digit))
        return digit - '0';
    int lower = digit | 0x20;
    return lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : -1;
}

bool ps_hex_decode(const char *digits, size_t size, uint8_t *bytes) {
    /* Each digit's value plus one. A table, because branches on random digits are mispredicted. */
    static const uint8_t values[256] = {['0'] = 1, 2,  3,  4,  5,  6,          7,  8,  9,  10, ['A'] = 11,
                                        12,        13, 14, 15, 16, ['a'] = 11, 12, 13, 14, 15, 16};
    unsigned seen = 0;
    for (size_t i = 0; i < size; i++) {
        unsigned high = values[(uint8_t)digits[2 * i]] - 1U;
        unsigned low = values[(uint8_t)digits[2 * i + 1]] - 1U;
        seen |= high | low;
        bytes[i] = (uint8_t)(high << 4 | low);
    }
    return seen < 16;
}

void ps_hex_add(ps_buffer *out, const void *bytes, size_t size) {
    static const char digits[] = "0123456789abcdef";
    ps_buffer_add_text(out, "0x");
    char *room = ps_buffer_room(out, 2 * size);
    for (size_t i = 0; i < size; i++) {
        uint8_t byte = ((const uint8_t *)bytes)[i];
        room[2 * i] = digits[byte >> 4];
        room[2 * i + 1] = digits[byte & 15];
    }
    ps_buffer_grew(out, 2 * size);
}

bool ps_hex_parse(ps_slice text, ps_buffer *out) {
    if (!(ps_slice_starts(text, "0x") || ps_slice_starts(text, "0X")) || text.size % 2)
        return false;
    size_t size = text.size / 2 - 1;
    bool valid = ps_hex_decode(text.data + 2, size, (uint8_t *)ps_buffer_room(out, size));
    ps_buffer_grew(out, valid ? size : 0);
    return valid;
}

size_t ps_count_digits(ps_slice text, size_t from) {
    size_t at = from;
    while (at < text.size && ps_is_digit(text.data[at]))
        at++;
    return at - from;
}

bool ps_parse_u64(ps_slice text, uint64_t *value) {
    uint64_t sum = 0;
    for (size_t i = 0; i < text.size; i++)
        if (!ps_is_digit(text.data[i]) || __builtin_mul_overflow(sum, 10, &sum) ||
            __builtin_add_overflow(sum, (uint64_t)(text.data[i] - '0'), &sum))
            return false;
    *value = sum;
    return text.size > 0;
}

size_t ps_utf8_next(ps_slice text, uint32_t *code) {
    utf8proc_int32_t decoded;
    *code = (uint8_t)text.data[0];
    if (*code < 0x80)
        return 1;
    const utf8proc_ssize_t size =
        utf8proc_iterate((const uint8_t *)text.data, (utf8proc_ssize_t)text.size, &decoded);
    if (size < 0)
        return 0;
    *code = (uint32_t)decoded;
    return (size_t)size;
}

bool ps_utf8_valid(ps_slice text) {
    uint32_t code;
    uint8_t all = 0;
#pragma omp simd reduction(| : all)
    for (size_t i = 0; i < text.size; i++)
        all |= (uint8_t)text.data[i];
    for (size_t size; all >= 0x80 && text.size; text = ps_slice_from(text, size)) {
        size = (uint8_t)text.data[0] < 0x80 ? 1 : ps_utf8_next(text, &code);
        if (size == 0)
            return false;
    }
    return true;
}

void ps_utf8_add(ps_buffer *out, uint32_t code) {
    ps_buffer_grew(out,
                   (size_t)utf8proc_encode_char((utf8proc_int32_t)code, (uint8_t *)ps_buffer_room(out, 4)));
}

void ps_utf8_add_mended(ps_buffer *out, ps_slice text) {
    while (text.size) {
        uint32_t code;
        size_t size = ps_utf8_next(text, &code);
        ps_utf8_add(out, size && code ? code : PS_REPLACEMENT_CHARACTER);
        text = ps_slice_from(text, PS_MAX(size, 1));
    }
}

static bool is_white_space(uint32_t code) {
    if (code < 0x80)
        return code == ' ' || (code >= '\t' && code <= '\r');
    const utf8proc_category_t category = utf8proc_category((utf8proc_int32_t)code);
    return code == 0x85 || category == UTF8PROC_CATEGORY_ZS || category == UTF8PROC_CATEGORY_ZL ||
           category == UTF8PROC_CATEGORY_ZP;
}

bool ps_has_plain_ends(ps_slice text) {
    return text.size > 0 && (int8_t)text.data[0] > ' ' && (int8_t)text.data[text.size - 1] > ' ';
}

ps_slice ps_trim(ps_slice text) {
    uint32_t code;
    if (ps_has_plain_ends(text))
        return text;
    while (text.size) {
        size_t size = ps_utf8_next(text, &code);
        if (size == 0 || !is_white_space(code))
            break;
        text = ps_slice_from(text, size);
    }
    while (text.size) {
        size_t start = text.size - 1;
        while (start > 0 && text.size - start < 3 && (text.data[start] & 0xC0) == 0x80)
            start--;
        if (ps_utf8_next(ps_slice_from(text, start), &code) != text.size - start || !is_white_space(code))
            break;
        text.size = start;
    }
    return text;
}

ps_phrase ps_phrase_of(const char *format, ...) {
    ps_phrase phrase;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(phrase.text, sizeof phrase.text, format, arguments);
    va_end(arguments);
    return phrase;
}

static bool steers_terminal(uint32_t code) {
    return code < 0x20 || (code >= 0x7F && code < 0xA0) || code == 0x061C || code == 0x200E ||
           code == 0x200F || (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069) ||
           code == 0xFEFF;
}

void ps_add_printable(ps_buffer *out, ps_slice text, size_t max_characters) {
    for (size_t shown = 0; text.size;) {
        if (shown >= max_characters) {
            ps_buffer_add_text(out, "...");
            return;
        }
        uint32_t code;
        size_t size = ps_utf8_next(text, &code);
        size_t before = out->size;
        if (size == 0 || steers_terminal(code)) {
            ps_buffer_printf(out, code < 0x100 ? "\\x%02" PRIx32 : "\\u%04" PRIx32, code);
            shown += out->size - before;
        } else {
            ps_buffer_add(out, text.data, size);
            shown++;
        }
        text = ps_slice_from(text, PS_MAX(size, 1));
    }
}

/* Characters of four bytes each, with quotes and the dots, still fit a phrase. */
enum { PHRASE_CHARACTERS = 60 };

ps_phrase ps_printable(ps_slice text, size_t max_characters) {
    ps_buffer shown = {0};
    ps_add_printable(&shown, text, PS_MIN(max_characters, PHRASE_CHARACTERS));
    ps_phrase phrase = ps_phrase_of("%s", ps_buffer_text(&shown));
    ps_buffer_free(&shown);
    return phrase;
}

ps_phrase ps_quoted(ps_slice text) {
    return ps_phrase_of("\"%s\"", ps_printable(text, PHRASE_CHARACTERS).text);
}

ps_phrase ps_grouped(uint64_t value) {
    ps_phrase digits = ps_phrase_of("%" PRIu64, value);
    ps_phrase grouped = {{0}};
    size_t size = strlen(digits.text);
    for (size_t i = 0, at = 0; i < size; i++) {
        if (i > 0 && (size - i) % 3 == 0)
            grouped.text[at++] = ',';
        grouped.text[at++] = digits.text[i];
    }
    return grouped;
}

ps_phrase ps_counted(uint64_t count, const char *noun) {
    return ps_phrase_of("%s %s%s", ps_grouped(count).text, noun, count == 1 ? "" : "s");
}

size_t ps_edit_distance(const char *left, const char *right) {
    size_t width = strlen(right);
    size_t *row = ps_alloc(width + 1, sizeof *row);
    for (size_t j = 0; j <= width; j++)
        row[j] = j;
    for (; *left; left++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= width; j++) {
            size_t replaced = diagonal + (*left != right[j - 1]);
            size_t skipped = PS_MIN(row[j], row[j - 1]) + 1;
            diagonal = row[j];
            row[j] = PS_MIN(replaced, skipped);
        }
    }
    size_t distance = row[width];
    free(row);
    return distance;
}
