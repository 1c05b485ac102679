#include "base/json.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/spill.h"
#include "base/text.h"

/* The code unit of a \uXXXX escape at the start of `text`, or -1. */
static int32_t escaped_unit(ps_slice text) {
    uint8_t bytes[2];
    if (text.size < 6 || !ps_slice_starts(text, "\\u") || !ps_hex_decode(text.data + 2, 2, bytes))
        return -1;
    return bytes[0] << 8 | bytes[1];
}

/* Copies one escape, and returns its length. */
static size_t copy_escape(ps_buffer *out, ps_slice text) {
    int32_t unit = escaped_unit(text);
    size_t size = unit < 0 ? PS_MIN(text.size, 2) : 6;
    if (unit >= 0 && unit >> 10 == 0x36 && escaped_unit(ps_slice_from(text, 6)) / 1024 == 0x37) {
        size = 12;
    } else if (unit == 0 || (unit >= 0xD800 && unit <= 0xDFFF)) {
        ps_buffer_add_text(out, "\\ufffd");
        return size;
    }
    ps_buffer_add(out, text.data, size);
    return size;
}

static size_t copy_string(ps_buffer *out, ps_slice text) {
    size_t at = 1;
    ps_buffer_add_char(out, '"');
    while (at < text.size && text.data[at] != '"') {
        size_t plain = at;
        while (plain < text.size && text.data[plain] != '"' && text.data[plain] != '\\')
            plain++;
        ps_slice piece = {text.data + at, plain - at};
        if (ps_utf8_valid(piece))
            ps_buffer_add_slice(out, piece);
        else
            ps_utf8_add_mended(out, piece);
        at = plain;
        if (at < text.size && text.data[at] == '\\')
            at += copy_escape(out, ps_slice_from(text, at));
    }
    if (at == text.size)
        return at;
    ps_buffer_add_char(out, '"');
    return at + 1;
}

/* The length of the JSON number that the text starts with, or 0. */
static size_t number_size(ps_slice text) {
    size_t at = text.data[0] == '-', digits = ps_count_digits(text, at);
    if (digits == 0 || (digits > 1 && text.data[at] == '0'))
        return 0;
    at += digits;
    if (at < text.size && text.data[at] == '.' && ps_count_digits(text, at + 1))
        at += 1 + ps_count_digits(text, at + 1);
    if (at + 1 < text.size && (text.data[at] | 0x20) == 'e') {
        const size_t first = at + 1 + (text.data[at + 1] == '+' || text.data[at + 1] == '-');
        at = ps_count_digits(text, first) ? first + ps_count_digits(text, first) : at;
    }
    return at;
}

/* What is no number, or stands where a key belongs, is left bare for Jansson to refuse. */
static size_t copy_number(ps_buffer *out, ps_slice text) {
    size_t size = 1;
    while (size < text.size && text.data[size] && strchr("0123456789+-.eE", text.data[size]))
        size++;
    size_t next = size;
    while (next < text.size && (uint8_t)text.data[next] <= ' ')
        next++;
    const bool is_value = number_size(text) == size && (next == text.size || text.data[next] != ':');
    ps_buffer_printf(out, is_value ? "\"%.*s\"" : "%.*s", (int)size, text.data);
    return size;
}

size_t ps_json_most_bytes(void) {
    return PS_MIN(ps_spill_allowance(), (size_t)1 << 30);
}

/* About what Jansson allocates for the value or key that starts with this byte, besides its text. */
static size_t weight_of(char first) {
    return first == '{' ? 240 : first == '[' ? 140 : first == '"' || first == ',' ? 48 : 0;
}

ps_status ps_json_parse(ps_slice text, json_t **value, ps_error *error) {
    enum { ALLOWANCES = 6 };
    ps_buffer safe = {0};
    for (size_t size, weight = 0; text.size; text = ps_slice_from(text, size)) {
        size = 1;
        weight += weight_of(text.data[0]);
        if ((weight + 2 * safe.size) / ALLOWANCES > ps_spill_allowance()) {
            *value = NULL;
            ps_buffer_free(&safe);
            return ps_fail(error, PS_BAD_INPUT, "the JSON " PS_JSON_TOO_LARGE);
        }
        if (text.data[0] == '"')
            size = copy_string(&safe, text);
        else if (text.data[0] == '-' || ps_is_digit(text.data[0]))
            size = copy_number(&safe, text);
        else
            ps_buffer_add_char(&safe, text.data[0]);
    }
    json_error_t fault;
    *value = json_loadb(ps_buffer_text(&safe), safe.size, JSON_REJECT_DUPLICATES, &fault);
    ps_buffer_free(&safe);
    if (!*value)
        return ps_fail(error, PS_BAD_INPUT, "line %d is not valid JSON: %s", fault.line,
                       ps_printable(ps_slice_of(fault.text), 60).text);
    return PS_OK;
}

static json_t *string_from(ps_buffer *text) {
    json_t *value = json_stringn_nocheck(ps_buffer_text(text), text->size);
    ps_buffer_free(text);
    return value;
}

json_t *ps_json_text(const char *text) {
    ps_buffer mended = {0};
    ps_utf8_add_mended(&mended, ps_slice_of(text));
    return string_from(&mended);
}

json_t *ps_json_big(const mpz_t value) {
    ps_buffer digits = {0};
    char *room = ps_buffer_room(&digits, mpz_sizeinbase(value, 10) + 2);
    ps_buffer_grew(&digits, strlen(mpz_get_str(room, 10, value)));
    return string_from(&digits);
}

json_t *ps_json_count(uint64_t value) {
    PS_ASSERT(value <= INT64_MAX);
    return json_integer((json_int_t)value);
}

json_t *ps_json_hex(const void *bytes, size_t size) {
    ps_buffer hex = {0};
    ps_hex_add(&hex, bytes, size);
    return string_from(&hex);
}

void ps_json_set(json_t *object, const char *key, json_t *value) {
    int result = json_object_set_new(object, key, value);
    PS_ASSERT(result == 0);
}

void ps_json_push(json_t *array, json_t *value) {
    int result = json_array_append_new(array, value);
    PS_ASSERT(result == 0);
}

ps_slice ps_json_slice(const json_t *value) {
    return json_is_string(value) ? (ps_slice){json_string_value(value), json_string_length(value)}
                                 : ps_slice_of("");
}

bool ps_json_to_big(const json_t *value, mpz_t number) {
    ps_slice digits = ps_trim(ps_json_slice(value));
    bool hex = ps_slice_starts(digits, "0x") || ps_slice_starts(digits, "0X");
    digits = ps_slice_from(digits, hex ? 2 : 0);
    if (!hex && ps_slice_ends(digits, ".0"))
        digits.size -= 2;
    /* GMP would pass over white space between digits. */
    for (size_t i = 0; i < digits.size; i++)
        if (hex ? ps_hex_value(digits.data[i]) < 0 : !ps_is_digit(digits.data[i]))
            return false;
    char *text = ps_copy_text(digits.data, digits.size);
    bool valid = mpz_set_str(number, text, hex ? 16 : 10) == 0;
    free(text);
    return valid;
}

bool ps_json_to_u64(const json_t *value, uint64_t *number) {
    mpz_t big;
    mpz_init(big);
    bool valid = ps_json_to_big(value, big) && mpz_fits_ulong_p(big);
    *number = valid ? mpz_get_ui(big) : 0;
    mpz_clear(big);
    return valid;
}

static int add_piece(const char *piece, size_t size, void *out) {
    ps_buffer_add(out, piece, size);
    return 0;
}

void ps_json_add(ps_buffer *out, json_t *value, bool indented) {
    int result = json_dump_callback(value, add_piece, out,
                                    JSON_ENCODE_ANY | (indented ? JSON_INDENT(1) : JSON_COMPACT));
    PS_ASSERT(result == 0);
    ps_buffer_add_char(out, '\n');
    json_decref(value);
}
