
#include "base/error.h"

/* The failures that a caller tells apart, by a ps_error's `cause`. */
#ifndef PS_ENGINE_CAUSE_H
#define PS_ENGINE_CAUSE_H

typedef enum {
    PS_CAUSE_OTHER,
    PS_CAUSE_REVERT, /* The simulation of a call reverted. */
    PS_CAUSE_MINED_REVERT,
    PS_CAUSE_HELD /* A plan waits for its approval. */
} ps_cause;

#endif
