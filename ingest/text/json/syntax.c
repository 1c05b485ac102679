#include "ingest/text/json/syntax.h"

#include <string.h>

#include "base/memory.h"
#include "base/text.h"

static const char escape_letters[] = "\"\\/bfnrt", escaped_bytes[] = "\"\\/\b\f\n\r\t";

static const char *digits_end(const char *at) {
    if (!ps_is_digit(*at))
        return NULL;
    while (ps_is_digit(*at))
        at++;
    return at;
}

static const char *word_end(const char *at, const char *word) {
    for (; *word; word++)
        if (*at++ != *word)
            return NULL;
    return at;
}

const char *ps_json_bare_end(const char *at) {
    if (*at > '9')
        return word_end(at, *at == 't' ? "true" : *at == 'f' ? "false" : "null");
    at += *at == '-';
    at = *at == '0' ? at + 1 : digits_end(at);
    if (at && *at == '.')
        at = digits_end(at + 1);
    if (at && (*at | 0x20) == 'e')
        at = digits_end(at + 1 + (at[1] == '+' || at[1] == '-'));
    return at;
}

const char *ps_json_escape_end(const char *at) {
    if (at[1] == '"' || at[1] == '/')
        return at + 2;
    if (at[1] != 'u')
        return at[1] && strchr(escape_letters, at[1]) ? at + 2 : NULL;
    for (int i = 2; i < 6; i++)
        if (ps_hex_value(at[i]) < 0)
            return NULL;
    return at + 6;
}

static uint32_t code_unit(const char *escape) {
    uint8_t bytes[2];
    ps_hex_decode(escape + 2, 2, bytes);
    return (uint32_t)bytes[0] << 8 | bytes[1];
}

bool ps_json_escape_is_inert(const char *at) {
    if (at[1] != 'u' || !ps_json_escape_end(at))
        return at[1] == '/';
    const uint32_t code = code_unit(at);
    return code > '~' || (code != 0 && strchr("&'+<=>`", (int)code));
}

/* A lone surrogate keeps its own three bytes, so that two different ids never become one. */
const char *ps_json_take_escape(const char *at, const char *end, uint32_t *code) {
    if (at[1] != 'u') {
        *code = (uint8_t)escaped_bytes[strchr(escape_letters, at[1]) - escape_letters];
        return at + 2;
    }
    *code = code_unit(at);
    at += 6;
    if (*code >> 10 == 0x36 && end - at >= 6 && at[0] == '\\' && at[1] == 'u' &&
        code_unit(at) >> 10 == 0x37) {
        *code = 0x10000 + ((*code & 0x3FF) << 10 | (code_unit(at) & 0x3FF));
        at += 6;
    }
    return at;
}

/* Copies, a word at a time, up to an escape other than a quote's. JSON in a string has those every few bytes.
 */
static const char *add_plain(const char *at, const char *end, ps_buffer *out) {
    const uint64_t ones = 0x0101010101010101U;
    char *const start = ps_buffer_room(out, (size_t)(end - at) + sizeof ones), *next = start;
    while (at < end) {
        uint64_t word;
        memcpy(&word, at, sizeof word);
        memcpy(next, &word, sizeof word);
        word ^= ones * '\\';
        const uint64_t backslashes = (word - ones) & ~word & ones << 7;
        const size_t plain =
            PS_MIN(backslashes ? (size_t)__builtin_ctzll(backslashes) / 8 : sizeof word, (size_t)(end - at));
        at += plain;
        next += plain;
        if (!backslashes)
            continue;
        if (at == end || at[1] != '"')
            break;
        *next++ = '"';
        at += 2;
    }
    ps_buffer_grew(out, (size_t)(next - start));
    return at;
}

ps_slice ps_json_unescape(ps_slice string, ps_buffer *scratch) {
    const char *at = string.data + 1, *end = string.data + string.size - 1;
    if (!memchr(at, '\\', (size_t)(end - at)))
        return (ps_slice){at, (size_t)(end - at)};
    ps_buffer_clear(scratch);
    for (uint32_t code; (at = add_plain(at, end, scratch)) < end; ps_utf8_add(scratch, code))
        at = ps_json_take_escape(at, end, &code);
    return ps_buffer_slice(scratch);
}
