/* Decodes one cell of the batch in any form that is allowed, or rejects its row. This is the definition of
 * what a cell means: the kernels only take shortcuts to the same results. A row that was dropped is left
 * alone. */
#ifndef PS_INGEST_ROWS_CELL_H
#define PS_INGEST_ROWS_CELL_H

#include "ingest/text/parser.h"

void ps_cell_event(ps_parser *parser, size_t row);
void ps_cell_time(ps_parser *parser, size_t row);
void ps_cell_player(ps_parser *parser, size_t row);
void ps_cell_game(ps_parser *parser, size_t row);
void ps_cell_duration(ps_parser *parser, size_t row);

/* Drops a row of the batch, and rejects it. `fault` finishes a sentence that starts with the quoted value. */
void ps_cell_reject(ps_parser *parser, size_t row, ps_reject_kind kind, size_t field, const char *fault);
void ps_cell_drop(ps_parser *parser, size_t row);

#endif
