/* Runs another program, without a shell. */
#ifndef PS_BASE_PROGRAM_H
#define PS_BASE_PROGRAM_H

#include "base/buffer.h"

/* Splits `command` at spaces outside quotes, and expands nothing. The program gets `input` on its standard
 * input, and its standard output is appended to `output`. One that fails or takes too long is PS_LATER. */
ps_status ps_program_run(const char *command, ps_slice input, unsigned timeout_seconds, ps_buffer *output,
                         ps_error *error);

#endif
