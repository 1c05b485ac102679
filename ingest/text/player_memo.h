/* The players that unusual cells came to: escaped ids, those that need trimming, and those beyond ASCII that
 * the kernel left. A session repeats its id in every row, and reading one in full is slow. */
#ifndef PS_INGEST_TEXT_PLAYER_MEMO_H
#define PS_INGEST_TEXT_PLAYER_MEMO_H

#include "ingest/rows/batch.h"
#include "ingest/rows/consumer.h"

/* For one file. Starts zeroed. */
typedef struct {
    ps_buffer entries;
    uint64_t forgotten_bytes; /* Of the entries before these. */
    uint64_t *places; /* By a cell's hash: one more than where its entry starts, counting those too. */
} ps_player_memo;

typedef struct {
    size_t row;
    ps_slice raw; /* As the file has it. It lasts until the batch has been marked. */
} ps_unusual_player;

/* Does what ps_cell_player does, for each of these rows of the batch. */
void ps_recall_players(ps_player_memo *memo, ps_consumer *consumer, ps_batch *batch,
                       const ps_unusual_player *cells, size_t count);
void ps_player_memo_clear(ps_player_memo *memo);
void ps_player_memo_free(ps_player_memo *memo);

#endif
