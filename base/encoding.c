#include "base/encoding.h"

#include <string.h>

#include "base/files.h"
#include "base/text.h"

enum { TEXT_FILE_MOST_BYTES = 1 << 30 };

bool ps_utf16_detect(ps_slice head, ps_utf16 *decoder) {
    const char *at = head.data;
    bool little = ps_slice_starts(head, "\xFF\xFE") || (head.size >= 4 && at[0] && !at[1] && at[2] && !at[3]);
    bool big = ps_slice_starts(head, "\xFE\xFF") || (head.size >= 4 && !at[0] && at[1] && !at[2] && at[3]);
    *decoder = (ps_utf16){.big_endian = big};
    return little || big;
}

bool ps_utf16_decode(ps_utf16 *decoder, ps_slice units, ps_buffer *out) {
    const uint8_t *bytes = (const uint8_t *)units.data;
    for (size_t at = 0; at + 1 < units.size; at += 2) {
        uint32_t unit = (uint32_t)bytes[at + !decoder->big_endian] << 8 | bytes[at + decoder->big_endian];
        bool is_high = unit >> 10 == 0x36, is_low = unit >> 10 == 0x37;
        if (is_low != (decoder->high_surrogate != 0))
            return false;
        if (is_low)
            unit = 0x10000 + ((decoder->high_surrogate & 0x3FF) << 10 | (unit & 0x3FF));
        decoder->high_surrogate = is_high ? unit : 0;
        if (!is_high)
            ps_utf8_add(out, unit);
    }
    return true;
}

ps_status ps_text_file_read(const char *path, ps_buffer *text, ps_error *error) {
    PS_TRY(ps_file_read(path, TEXT_FILE_MOST_BYTES, text, error));
    ps_utf16 decoder;
    if (ps_utf16_detect(ps_buffer_slice(text), &decoder)) {
        ps_buffer raw = *text;
        *text = (ps_buffer){0};
        bool valid = ps_utf16_decode(&decoder, ps_buffer_slice(&raw), text) && raw.size % 2 == 0;
        ps_buffer_free(&raw);
        if (!valid)
            return ps_fail(error, PS_BAD_INPUT, "%s is broken UTF-16. Save it again as UTF-8", path);
    }
    if (ps_slice_starts(ps_buffer_slice(text), PS_UTF8_BOM)) {
        text->size -= strlen(PS_UTF8_BOM);
        memmove(text->data, text->data + strlen(PS_UTF8_BOM), text->size + 1);
    }
    if (text->size && memchr(text->data, '\0', text->size))
        return ps_fail(error, PS_BAD_INPUT, "%s is not a text file. Save it as plain text or CSV, in UTF-8",
                       path);
    return PS_OK;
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
