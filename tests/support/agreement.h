/* For the tests that hold the kernels against the reference. */
#ifndef PS_TESTS_SUPPORT_AGREEMENT_H
#define PS_TESTS_SUPPORT_AGREEMENT_H

#include "tests/support/trace.h"
#include "tests/support/unit.h"

#define WALLET "0x00ff12345678abcdefABCDEF9012345678abcdef"
#define UUID "123e4567-E89b-12d3-a456-426614174000"

/* How a file starts, and one of its rows. */
typedef struct {
    const char *header;
    const char *row;
} file_form;

static inline void assert_agreement(const ps_buffer *file, unsigned variant) {
    uint64_t accepted;
    const char *departing = trace_disagreement(ps_buffer_slice(file), variant, &accepted);
    if (departing)
        fail_msg("%s departs, in variant %u, on:\n%s", departing, variant % TRACE_VARIANTS, file->data);
}

#endif
