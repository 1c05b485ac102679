/* Decodes one cell of the batch in any form that is allowed, or rejects its row. This is the definition of
 * what a cell means: the kernels only take shortcuts to the same results. A row that was dropped is left
 * alone. */
#ifndef PS_INGEST_ROWS_CELL_H
#define PS_INGEST_ROWS_CELL_H

#include "ingest/rows/batch.h"
#include "ingest/rows/consumer.h"

void ps_cell_event(ps_consumer *consumer, ps_batch *batch, size_t row);
void ps_cell_time(ps_consumer *consumer, ps_batch *batch, size_t row);
void ps_cell_player(ps_consumer *consumer, ps_batch *batch, size_t row);
void ps_cell_game(ps_consumer *consumer, ps_batch *batch, size_t row);
void ps_cell_duration(ps_consumer *consumer, ps_batch *batch, size_t row);

/* As ps_cell_player. True if the row now has a player, and not from the fallback. */
bool ps_cell_own_player(ps_consumer *consumer, ps_batch *batch, size_t row);
/* The one of those that is for the field. */
void ps_cell_decode(ps_consumer *consumer, ps_batch *batch, size_t row, ps_field field);

/* Drops a row of the batch that is not play, and counts it as skipped. */
void ps_cell_skip(ps_consumer *consumer, ps_batch *batch, size_t row);
/* Drops a row of the batch, and rejects it as malformed, for a reason that is a whole sentence. */
void ps_reject_malformed(ps_consumer *consumer, ps_batch *batch, size_t row, const char *reason);
/* Drops a row of the batch, and rejects it. `fault` finishes a sentence that starts with the quoted value. */
void ps_cell_reject(ps_consumer *consumer, ps_batch *batch, size_t row, ps_reject_kind kind, size_t field,
                    const char *fault);

/* Whether a shortcut has taken a placeholder for the player of one of the first `count` marks. `tag` is that
 * of them all, or PS_TAG_LIMIT. */
bool ps_any_placeholder(const ps_consumer *consumer, const ps_batch *batch, size_t count, uint32_t tag);

/* Once shortcuts have filled in the players, this gives those rows to ps_cell_player after all. */
void ps_drop_placeholders(ps_consumer *consumer, ps_batch *batch);
/* Rejects the rows of other games than input.game_id. */
void ps_check_game_id(ps_consumer *consumer, ps_batch *batch);

#endif
