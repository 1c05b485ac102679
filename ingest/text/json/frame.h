/* Gives rows to JSON that is not one value a line, by writing PS_JSON_ROW_END over the byte between two of
 * them. That takes one pass in order; after it, the rows are read like lines. */
#ifndef PS_INGEST_TEXT_JSON_FRAME_H
#define PS_INGEST_TEXT_JSON_FRAME_H

#include "ingest/kernel/kernel.h"
#include "ingest/text/layout.h"

enum { PS_FRAME_STEP_BYTES = 2048 };

/* Starts zeroed. */
typedef struct ps_frame {
    uint64_t depth;
    bool in_string;
    bool escaped;
} ps_frame;

ps_status ps_frame_rows(ps_frame *frame, const ps_kernel *kernel, ps_syntax syntax, char *text, size_t size,
                        bool last, ps_error *error);

#endif
