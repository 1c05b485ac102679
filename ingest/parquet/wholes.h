#ifndef PLAYSHARE_INGEST_PARQUET_WHOLES_H
#define PLAYSHARE_INGEST_PARQUET_WHOLES_H

#include "ingest/parquet/encodings.h"

/* Brings a column of any numeric type to whole numbers. The usual types have loops of their own. A result is
 * below zero for a value that is negative, huge, no number, or not sure to come to what its text would.
 */

/* Neighbouring values of a page or a dictionary. */
typedef struct {
    const ps_leaf *leaf;
    const ps_values *values;
    size_t first;
    size_t count; /* Up to PS_BATCH_ROWS. */
} ps_stored_column;

static inline ps_slice ps_stored_at(const ps_stored_column *column, size_t row) {
    return ps_value_at(column->values, column->leaf, column->first + row);
}

/* The whole part of each number times `factor`. */
void ps_whole_parts(const ps_stored_column *column, uint32_t factor, int64_t *wholes);
/* A fraction gives a result below zero too. Where ps_is_integer holds, each result has the stored bits,
 * whatever its sign. */
void ps_whole_numbers(const ps_stored_column *column, int64_t *wholes);
/* Of timestamps, clocks or intervals. */
void ps_whole_seconds(const ps_stored_column *column, int64_t *wholes);

#endif
