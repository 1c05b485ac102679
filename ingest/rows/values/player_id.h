/* What may stand as a player's id. */
#ifndef PS_INGEST_ROWS_VALUES_PLAYER_ID_H
#define PS_INGEST_ROWS_VALUES_PLAYER_ID_H

#include "base/buffer.h"

/* NULL for trimmed text that may; else why not, as the rest of a sentence that starts with the text. */
const char *ps_player_fault(ps_slice text);

#endif
