#ifndef PLAYSHARE_INGEST_PARQUET_TYPED_H
#define PLAYSHARE_INGEST_PARQUET_TYPED_H

#include "ingest/parquet/wholes.h"
#include "ingest/rows/batch.h"
#include "ingest/rows/consumer.h"

/* Shortcuts for values that are not text, a column at a time. They take the usual values to what value.h and
 * ingest/rows/cell.h would make of them, and leave the others to those. */

/* Fills the field's column of the batch, and says in `taken` for which rows that holds. */
void ps_take_typed(ps_consumer *consumer, ps_batch *batch, ps_field field, const ps_stored_column *column,
                   bool *taken);

#endif
