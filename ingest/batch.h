/* Turns a batch of rows, whose cells have been found, into marks and counts. */
#ifndef PS_INGEST_BATCH_H
#define PS_INGEST_BATCH_H

#include "ingest/parser.h"

/* Leaves the batch empty. */
void ps_batch_finish(ps_parser *parser);

#endif
