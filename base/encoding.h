/* Text as Windows and spreadsheets save it. */
#ifndef PS_BASE_ENCODING_H
#define PS_BASE_ENCODING_H

#include "base/buffer.h"

#define PS_UTF8_BOM "\xEF\xBB\xBF"

/* Starts with only `big_endian` set. */
typedef struct {
    bool big_endian;
    uint32_t high_surrogate; /* Waiting for its other half. */
} ps_utf16;

/* By the byte-order mark, or by the zeros between the first ASCII letters. */
bool ps_utf16_detect(ps_slice head, ps_utf16 *decoder);
/* Appends the UTF-8 for whole code units. False at a surrogate without its other half. */
bool ps_utf16_decode(ps_utf16 *decoder, ps_slice units, ps_buffer *out);

/* Reads a small file that a person may have saved: gives UTF-8 from UTF-16, and drops a byte-order mark. */
ps_status ps_text_file_read(const char *path, ps_buffer *text, ps_error *error);
/* Takes a line off `rest`, whether it ends in LF, CRLF or CR. False once nothing is left. */
bool ps_next_line(ps_slice *rest, ps_slice *line);

#endif
