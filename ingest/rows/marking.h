/* Turns a batch whose columns are filled into marks and counts. It rejects a row from the future, and skips
 * one from before the genesis. */
#ifndef PS_INGEST_ROWS_MARKING_H
#define PS_INGEST_ROWS_MARKING_H

#include "ingest/rows/consumer.h"

/* Leaves the batch empty. */
void ps_mark_batch(ps_consumer *consumer, ps_batch *batch);

/* The same for a reader that has filled only the marks and row times of `count` rows, with durations in the
 * file's unit. False, with nothing counted, if a time or a duration needs a closer look. */
bool ps_mark_row_times(ps_consumer *consumer, ps_batch *batch, size_t count, ps_row_form form);

#endif
