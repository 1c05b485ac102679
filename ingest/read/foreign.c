#include "ingest/read/foreign.h"

#include <stdio.h>
#include <string.h>

#include "base/memory.h"

enum { SAMPLE_BYTES = 1024 };

#define BROTLI_CONVERSION "brotli -dc FILE | playshare ingest -"

/* The conversions say FILE, and not the name, so that nobody pastes a stranger's text into a shell. */
static const struct {
    size_t offset;
    const char *magic;
    const char *inside; /* More that the head must hold, or NULL. */
    const char *format;
    const char *conversion;
} formats[] = {
    {0, "PK\x03\x04", "[Content_Types].xml", "an xlsx workbook",
     "libreoffice --headless --convert-to csv FILE"},
    {0, "PK\x03\x04", "xl/", "an xlsx workbook", "libreoffice --headless --convert-to csv FILE"},
    {0, "PK\x03\x04", NULL, "a zip archive", "unzip FILE -d day && playshare ingest day"},
    {0, "\xD0\xCF\x11\xE0", NULL, "an xls workbook", "libreoffice --headless --convert-to csv FILE"},
    {0, "\xFD\x37\x7A\x58\x5A", NULL, "xz data", "xz -dc FILE | playshare ingest -"},
    {0, "BZh", "1AY&SY", "bzip2 data", "bzip2 -dc FILE | playshare ingest -"},
    {0, "\x04\x22\x4D\x18", NULL, "lz4 data", "lz4 -dc FILE | playshare ingest -"},
    {257, "ustar", NULL, "a tar archive", "mkdir day && tar -xf FILE -C day && playshare ingest day"},
};

static bool looks_binary(ps_slice head) {
    size_t size = PS_MIN(head.size, SAMPLE_BYTES), controls = 0;
    for (size_t i = 0; i < size; i++)
        controls += (uint8_t)head.data[i] < ' ' && (head.data[i] < '\t' || head.data[i] > '\r');
    return controls * 25 > size;
}

ps_status ps_refuse_foreign(ps_slice head, const char *file_name, ps_error *error) {
    for (size_t i = 0; i < PS_COUNT(formats); i++) {
        const char *inside = formats[i].inside;
        size_t offset = formats[i].offset;
        if (head.size > offset && ps_slice_starts(ps_slice_from(head, offset), formats[i].magic) &&
            (offset == 0 || head.data[offset - 1] == '\0') &&
            (!inside || memmem(head.data, head.size, inside, strlen(inside))))
            return ps_fail(error, PS_BAD_INPUT, "this is %s, not CSV, JSON or Parquet. Convert it: %s",
                           formats[i].format, formats[i].conversion);
    }
    if (!looks_binary(head))
        return PS_OK;
    /* Brotli has no signature. */
    if (ps_slice_ends(ps_slice_of(file_name), ".br"))
        return ps_fail(error, PS_BAD_INPUT,
                       "this is brotli data, not CSV, JSON or Parquet. Convert it: " BROTLI_CONVERSION);
    return ps_fail(
        error, PS_BAD_INPUT,
        "this is binary data, not CSV or JSON in UTF-8, UTF-16 or Windows-1252. If it is brotli, convert "
        "it: " BROTLI_CONVERSION);
}
