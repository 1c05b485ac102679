/* Kernels to compare. The first takes no shortcut at all: it only calls the plain definitions. */
#ifndef PS_TESTS_SUPPORT_REFERENCE_H
#define PS_TESTS_SUPPORT_REFERENCE_H

#include "ingest/kernel/kernel.h"

enum { MOST_TEST_KERNELS = PS_MOST_KERNELS + 2 };

size_t test_kernels(const ps_kernel *kernels[MOST_TEST_KERNELS]);

#endif
