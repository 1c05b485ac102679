/* libFuzzer's entry point. A target aborts when it finds a fault. */
#ifndef PS_TESTS_SUPPORT_FUZZ_H
#define PS_TESTS_SUPPORT_FUZZ_H

#include <stdint.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
