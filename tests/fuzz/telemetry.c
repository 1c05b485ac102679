/* The CSV and JSON parsers, as a whole: every kernel must agree with the plain definitions on any bytes. It
 * is run once from CSV seeds and once from JSON seeds. The first byte picks the settings. */
#include "tests/support/fuzz.h"
#include "tests/support/trace.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    uint64_t accepted;
    if (size > 0 && trace_disagreement((ps_slice){(const char *)data + 1, size - 1}, data[0], &accepted))
        abort();
    return 0;
}
