/* The CSV front end: groups the scanner's cells into rows and batches. */
#ifndef PS_INGEST_CSV_ROWS_H
#define PS_INGEST_CSV_ROWS_H

#include "ingest/parser.h"

void ps_csv_read_rows(ps_parser *parser);

#endif
