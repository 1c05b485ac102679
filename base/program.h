/* Runs another program, without a shell. */
#ifndef PS_BASE_PROGRAM_H
#define PS_BASE_PROGRAM_H

#include "base/buffer.h"

typedef struct {
    const char *command; /* It is split at spaces outside quotes, and nothing is expanded. */
    unsigned timeout_seconds;
} ps_program;

/* The program gets `last_argument` unless that is NULL, and `input` on its standard input. Its standard
 * output is appended to `output`, or dropped for NULL. One that fails or takes too long is PS_LATER. */
ps_status ps_program_run(ps_program program, const char *last_argument, ps_slice input, ps_buffer *output,
                         ps_error *error);

#endif
