#ifndef PLAYSHARE_INGEST_PARQUET_WHOLES_H
#define PLAYSHARE_INGEST_PARQUET_WHOLES_H

#include "ingest/parquet/encodings.h"

/* Brings a column of any numeric type to whole numbers. Each type has a loop of its own, so that none is
 * asked for its type row by row. A result below zero stands for a value that is negative, huge or in doubt.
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
/* The numbers that have no fraction. Integers keep their bits, whatever their sign. */
void ps_whole_numbers(const ps_stored_column *column, int64_t *wholes);
/* Of timestamps, clocks or intervals. */
void ps_whole_seconds(const ps_stored_column *column, int64_t *wholes);

#endif
