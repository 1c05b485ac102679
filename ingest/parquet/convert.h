#ifndef PLAYSHARE_INGEST_PARQUET_CONVERT_H
#define PLAYSHARE_INGEST_PARQUET_CONVERT_H

#include "ingest/parquet/wholes.h"
#include "ingest/rows/consumer.h"
#include "ingest/rows/names.h"
#include "ingest/text/cells.h"
#include "ingest/text/layout.h"

/* Converts stored values to a field's form, apart from the rows that they belong to. That is what lets a
 * dictionary's entries be converted once. A value that does not convert, or is a placeholder, is only marked,
 * and each of its rows then goes through ingest/rows/cell.h. */

#define PS_NOT_CONVERTED INT64_MIN

/* Players are marks, which have no minutes unless they were converted. All other values are numbers. */
static inline size_t ps_converted_bytes(ps_field field) {
    return field == PS_PLAYER ? sizeof(ps_mark) : sizeof(int64_t);
}

typedef struct {
    ps_text_cells cells; /* A batch of its own, from which nothing is counted. */
    ps_stored_column column;
    ps_field field;
} ps_converter;

ps_converter *ps_converter_create(ps_consumer *consumer, const ps_layout *layout);
void ps_converter_free(ps_converter *converter);
/* Good until the next call. The values that do not convert are dropped. */
const ps_batch *ps_convert_batch(ps_converter *converter, ps_field field, ps_stored_column column);
/* A wide mark points into the values. */
void ps_convert(ps_converter *converter, ps_field field, const ps_leaf *leaf, const ps_values *values,
                size_t first, size_t count, void *out);

#endif
