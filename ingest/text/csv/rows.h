/* The CSV front end: groups the scanner's cells into rows and batches. */
#ifndef PS_INGEST_TEXT_CSV_ROWS_H
#define PS_INGEST_TEXT_CSV_ROWS_H

#include "ingest/text/cells.h"

void ps_csv_read_rows(ps_text_cells *cells);
/* Adds lines without quotes to the batch, and finishes it only when it is full. `cell_edges` has room for
 * PS_MOST_EDGES. */
void ps_csv_add_lines(ps_text_cells *cells, const uint32_t *edges, const uint32_t *last,
                      uint32_t *cell_edges);
void ps_csv_finish_batch(ps_text_cells *cells);

#endif
