/* The CSV and JSON parsers, as a whole: every kernel must agree with the plain definitions on any bytes. It
 * is run once from CSV seeds and once from JSON seeds. The first byte picks the settings, and whether the
 * first line is repeated often enough for leaps to be planned from it. */
#include <string.h>

#include "ingest/text/json/leap.h"
#include "tests/support/fuzz.h"
#include "tests/support/trace.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size == 0)
        return 0;
    const ps_slice text = {(const char *)data + 1, size - 1};
    const char *line_end = memchr(text.data, '\n', text.size);
    ps_buffer file = {0};
    for (size_t i = 0; line_end && data[0] / TRACE_VARIANTS % 2 && i < PS_LEAP_SAMPLE_ROWS; i++)
        ps_buffer_add(&file, text.data, (size_t)(line_end + 1 - text.data));
    ps_buffer_add_slice(&file, text);
    uint64_t accepted;
    if (trace_disagreement(ps_buffer_slice(&file), data[0], &accepted))
        abort();
    ps_buffer_free(&file);
    return 0;
}
