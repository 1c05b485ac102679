/* The CSV front end: groups the scanner's cells into rows and batches. */
#ifndef PS_INGEST_TEXT_CSV_ROWS_H
#define PS_INGEST_TEXT_CSV_ROWS_H

#include "ingest/text/parser.h"

void ps_csv_read_rows(ps_parser *parser);
/* Adds lines without quotes to the batch, and finishes it only when it is full. */
void ps_csv_add_lines(ps_parser *parser, const uint32_t *edges, const uint32_t *last);

#endif
