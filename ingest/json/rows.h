/* The JSON front end: matches rows against known shapes, and walks the others. */
#ifndef PS_INGEST_JSON_ROWS_H
#define PS_INGEST_JSON_ROWS_H

#include "ingest/parser.h"

void ps_json_read_rows(ps_parser *parser);

#endif
