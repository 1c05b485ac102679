/* JSON's scalars. The text must end in a control byte, which stops every one of these. */
#ifndef PS_INGEST_TEXT_JSON_SYNTAX_H
#define PS_INGEST_TEXT_JSON_SYNTAX_H

#include "base/buffer.h"

/* Past the number, true, false or null that starts at `at`; NULL if none does. */
const char *ps_json_bare_end(const char *at);
/* Past the escape whose backslash is at `at`; NULL if it is not a valid one. */
const char *ps_json_escape_end(const char *at);
/* The text of a valid string, given with its quotes in padded text. It borrows `string` or `scratch`. */
ps_slice ps_json_unescape(ps_slice string, ps_buffer *scratch);

#endif
