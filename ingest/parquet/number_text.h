#ifndef PLAYSHARE_INGEST_PARQUET_NUMBER_TEXT_H
#define PLAYSHARE_INGEST_PARQUET_NUMBER_TEXT_H

#include "ingest/parquet/schema.h"

/* The decimal number that a stored one stands for. */

/* An integer or a decimal. False if it has no bytes, or too many. */
bool ps_add_stored_number(ps_buffer *out, const ps_leaf *leaf, ps_slice bytes);
/* With the fewest digits that give the same float, which are those that were meant. */
void ps_add_stored_float(ps_buffer *out, double value, bool is_single);

#endif
