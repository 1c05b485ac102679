/* Jansson, made safe for big integers and strangers' text. */
#ifndef PS_BASE_JSON_H
#define PS_BASE_JSON_H

#include <gmp.h>
#include <jansson.h>

#include "base/buffer.h"

/* Parses a document in which every number becomes a string of its own digits, since Jansson refuses
 * integers above 2^63. Broken UTF-8, NUL and lone surrogates become U+FFFD. A repeated key is bad
 * input. The message starts with the line. */
ps_status ps_json_parse(ps_slice text, json_t **value, ps_error *error);

/* A document's values take many times the room of its text. ps_json_parse refuses one whose values would not
 * fit within limits.memory, and no text above this size can. */
size_t ps_json_most_bytes(void);

#define PS_JSON_TOO_LARGE \
    "is too large to read within limits.memory. If it is the right file, raise that limit"

/* A string, with whatever is not UTF-8 mended. */
json_t *ps_json_text(const char *text);
/* A decimal string. */
json_t *ps_json_big(const mpz_t value);
json_t *ps_json_count(uint64_t value);
json_t *ps_json_hex(const void *bytes, size_t size);

/* Both take over `value`. */
void ps_json_set(json_t *object, const char *key, json_t *value);
void ps_json_push(json_t *array, json_t *value);

/* The text of a string, or of a number from ps_json_parse; empty for anything else, and for NULL. */
ps_slice ps_json_slice(const json_t *value);
/* A whole number that is not negative, in decimal or as "0x...". */
bool ps_json_to_big(const json_t *value, mpz_t number);
bool ps_json_to_u64(const json_t *value, uint64_t *number);

/* Appends the document and a newline, indented or on one line, and releases it. Keys keep their order. */
void ps_json_add(ps_buffer *out, json_t *value, bool indented);

#endif
