/* Turns a batch of rows, whose cells have been found, into marks and counts. */
#ifndef PS_INGEST_ROWS_BATCH_H
#define PS_INGEST_ROWS_BATCH_H

#include "ingest/text/parser.h"

/* Leaves the batch empty. */
void ps_batch_finish(ps_parser *parser);
/* The same for marks and row times that templates gave, while the batch is empty. False, with nothing
 * counted, if a time or a duration needs a closer look. */
bool ps_batch_finish_templated(ps_parser *parser, size_t count);

#endif
