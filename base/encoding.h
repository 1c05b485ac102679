/* Text as Windows and spreadsheets save it. This is the one place that converts between encodings. */
#ifndef PS_BASE_ENCODING_H
#define PS_BASE_ENCODING_H

#include "base/buffer.h"

#define PS_UTF8_BOM "\xEF\xBB\xBF"

typedef enum { PS_WINDOWS_1252, PS_UTF16_LE, PS_UTF16_BE, PS_ENCODINGS } ps_encoding;

/* iconv loads its converters from files, so a process that gives up the file system calls this first. */
void ps_encodings_load(void);

/* Appends the UTF-8 for the start of `*rest`, and takes that off. What is left starts with a character that
 * is broken or cut short. */
void ps_transcode(ps_encoding from, ps_slice *rest, ps_buffer *out);

/* By the byte-order mark, or by the zeros between the first ASCII letters. */
bool ps_utf16_detect(ps_slice head, ps_encoding *encoding);

/* `text` itself if it is UTF-8; else it is taken as Windows-1252 and converted in `scratch`. */
ps_slice ps_utf8_or_1252(ps_slice text, ps_buffer *scratch);

/* The bytes that part one value from the next, in each kind of small file. */
#define PS_BETWEEN_LINES "\r\n"
#define PS_BETWEEN_CELLS "\r\n,;\t|"
#define PS_BETWEEN_JSON_STRINGS "\""

enum { PS_TEXT_FILE_MOST_BYTES = 1 << 30 };

/* Reads a small file that a person may have saved, as UTF-8 without a byte-order mark. Each value between two
 * `separators` goes through ps_utf8_or_1252 alone, so one bad byte spoils no other value. With NULL, none
 * does. */
ps_status ps_text_file_read(const char *path, size_t most_bytes, const char *separators, ps_buffer *text,
                            ps_error *error);

/* Takes a line off `rest`, whether it ends in LF, CRLF or CR. False once nothing is left. */
bool ps_next_line(ps_slice *rest, ps_slice *line);

#endif
