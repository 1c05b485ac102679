/* What unusual cells came to. Times, games, lengths and events repeat, and reading one in full is slow. */
#ifndef PS_INGEST_TEXT_CELL_MEMO_H
#define PS_INGEST_TEXT_CELL_MEMO_H

#include "ingest/rows/names.h"

enum { PS_CELL_MEMO_BITS = 8, PS_CELL_MEMO_BYTES = 32 };

/* For one field of one file. Starts zeroed. */
typedef struct {
    uint8_t sizes[1 << PS_CELL_MEMO_BITS]; /* 0 for a place without a memo. */
    char texts[1 << PS_CELL_MEMO_BITS][PS_CELL_MEMO_BYTES];
    int64_t values[1 << PS_CELL_MEMO_BITS];
} ps_cell_memos;

#endif
