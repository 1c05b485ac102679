/* JSON's scalars. The text must end in a control byte, which stops every one of these. */
#ifndef PS_INGEST_TEXT_JSON_SYNTAX_H
#define PS_INGEST_TEXT_JSON_SYNTAX_H

#include <string.h>

#include "base/buffer.h"

/* Past the number, true, false or null that starts at `at`; NULL if none does. */
const char *ps_json_bare_end(const char *at);
/* Past the escape whose backslash is at `at`; NULL if it is not a valid one. */
const char *ps_json_escape_end(const char *at);
/* The text of a valid string, given with its quotes in padded text. It borrows `string` or `scratch`. */
ps_slice ps_json_unescape(ps_slice string, ps_buffer *scratch);
/* From the backslash of a valid escape, in a string that ends at `end`. Returns the place after it. */
const char *ps_json_take_escape(const char *at, const char *end, uint32_t *code);
/* The size of the escaped quote at `at` in padded text, or 0. .NET writes it by number. */
static inline size_t ps_json_quote_bytes(const char *at) {
    return at[0] != '\\' ? 0 : at[1] == '"' ? 2 : memcmp(at + 1, "u0022", 5) == 0 ? 6 : 0;
}

/* Whether it is valid, and one that writers use for a character that JSON gives no meaning: a slash, one that
 * matters in HTML, or one beyond ASCII. */
bool ps_json_escape_is_inert(const char *at);

#endif
