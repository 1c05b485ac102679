#include "base/encoding.h"

#include <errno.h>
#include <iconv.h>
#include <pthread.h>
#include <string.h>

#include "base/files.h"
#include "base/text.h"

enum { MOST_GROWTH = 3 };

/* A converter has state, so each thread keeps its own, until it ends. */
static pthread_key_t converters[PS_ENCODINGS];

static void close_converter(void *own) {
    iconv_close(own);
}

static void create_keys(void) {
    for (ps_encoding from = 0; from < PS_ENCODINGS; from++)
        if (pthread_key_create(&converters[from], close_converter) != 0)
            ps_die("out of memory");
}

static iconv_t converter(ps_encoding from) {
    static const char *const names[PS_ENCODINGS] = {"WINDOWS-1252", "UTF-16LE", "UTF-16BE"};
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_keys);
    iconv_t own = pthread_getspecific(converters[from]);
    if (own)
        return own;
    own = iconv_open("UTF-8", names[from]);
    if ((intptr_t)own == -1)
        ps_die("cannot convert from %s: %s. Install the C library's iconv modules", names[from],
               strerror(errno));
    if (pthread_setspecific(converters[from], own) != 0)
        ps_die("out of memory");
    return own;
}

void ps_encodings_load(void) {
    for (ps_encoding from = 0; from < PS_ENCODINGS; from++)
        converter(from);
}

void ps_transcode(ps_encoding from, ps_slice *rest, ps_buffer *out) {
    const size_t room = MOST_GROWTH * rest->size;
    size_t left = room;
    char *in = (char *)rest->data, *end = ps_buffer_room(out, room);
    iconv(converter(from), &in, &rest->size, &end, &left);
    rest->data = in;
    ps_buffer_grew(out, room - left);
}

bool ps_utf16_detect(ps_slice head, ps_encoding *encoding) {
    const char *at = head.data;
    bool little = ps_slice_starts(head, "\xFF\xFE") || (head.size >= 4 && at[0] && !at[1] && at[2] && !at[3]);
    bool big = ps_slice_starts(head, "\xFE\xFF") || (head.size >= 4 && !at[0] && at[1] && !at[2] && at[3]);
    *encoding = big ? PS_UTF16_BE : PS_UTF16_LE;
    return little || big;
}

ps_slice ps_utf8_or_1252(ps_slice text, ps_buffer *scratch) {
    if (ps_utf8_valid(text))
        return text;
    ps_buffer_clear(scratch);
    /* Five bytes stand for no character. They keep their value, so that no two ids merge. */
    for (ps_transcode(PS_WINDOWS_1252, &text, scratch); text.size;
         ps_transcode(PS_WINDOWS_1252, &text, scratch)) {
        ps_utf8_add(scratch, (uint8_t)text.data[0]);
        text = ps_slice_from(text, 1);
    }
    return ps_buffer_slice(scratch);
}

static void add_values(ps_slice rest, const char *separators, ps_buffer *out) {
    ps_buffer scratch = {0};
    for (size_t size; rest.size; rest = ps_slice_from(rest, size)) {
        size = separators ? strcspn(rest.data, separators) : rest.size;
        size += size < rest.size;
        const ps_slice value = {rest.data, size};
        ps_buffer_add_slice(out, separators ? ps_utf8_or_1252(value, &scratch) : value);
    }
    ps_buffer_free(&scratch);
}

ps_status ps_text_file_read(const char *path, size_t most_bytes, const char *separators, ps_buffer *text,
                            ps_error *error) {
    ps_buffer raw = {0}, wide = {0};
    ps_status status;
    ps_encoding encoding;
    PS_CHECK(ps_file_read(path, most_bytes, &raw, error));
    ps_slice content = ps_buffer_slice(&raw);
    if (ps_utf16_detect(content, &encoding)) {
        ps_transcode(encoding, &content, &wide);
        if (content.size)
            PS_CHECK(ps_fail(error, PS_BAD_INPUT, "%s is broken UTF-16. Save it again as UTF-8", path));
        content = ps_buffer_slice(&wide);
    }
    if (memchr(content.data, '\0', content.size))
        PS_CHECK(ps_fail(error, PS_BAD_INPUT, "%s is not a text file. Save it as plain text or CSV, in UTF-8",
                         path));
    add_values(ps_slice_from(content, ps_slice_starts(content, PS_UTF8_BOM) ? strlen(PS_UTF8_BOM) : 0),
               separators, text);
done:
    ps_buffer_free(&raw);
    ps_buffer_free(&wide);
    return status;
}

bool ps_next_line(ps_slice *rest, ps_slice *line) {
    if (rest->size == 0)
        return false;
    size_t size = 0;
    while (size < rest->size && rest->data[size] != '\n' && rest->data[size] != '\r')
        size++;
    *line = (ps_slice){rest->data, size};
    *rest = ps_slice_from(*rest, size);
    *rest = ps_slice_from(*rest, ps_slice_starts(*rest, "\r\n") ? 2 : rest->size > 0);
    return true;
}
