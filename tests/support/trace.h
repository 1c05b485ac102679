/* Reads one small file with each kernel, and compares all that comes of it, row by row. */
#ifndef PS_TESTS_SUPPORT_TRACE_H
#define PS_TESTS_SUPPORT_TRACE_H

#include "base/buffer.h"
#include "ingest/kernel/kernel.h"

enum { TRACE_VARIANTS = 4 };

/* `variant` picks the input settings. Returns the name of a kernel that departs from the reference, or NULL.
 * `accepted` gets the number of rows that were read. */
const char *trace_disagreement(ps_slice file, unsigned variant, uint64_t *accepted);

/* Reads the rows of a CSV again and again, as the chunks of a long file. True if templates come to check ids.
 */
bool trace_comes_to_check_ids(ps_slice file, const ps_kernel *kernel);

/* How often the shortcuts were taken, in all calls so far. */
typedef struct {
    uint64_t templated_rows;
    uint64_t rows_with_checked_ids; /* By one kernel for each file, and not among the templated ones. */
    uint64_t rows_read_by_size;     /* They are among the templated ones. */
    uint64_t matched_rows;
    uint64_t rows_matched_with_leaps;
    uint64_t scattered_rows;
    uint64_t recalled_players;           /* Left to the memo, in the runs that all kernels make. */
    uint64_t rows_matched_with_any_keys; /* By one kernel, in two runs. They count for none of the above. */
} trace_shortcuts;

extern trace_shortcuts trace_taken;

#endif
