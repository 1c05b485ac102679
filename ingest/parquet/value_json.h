#ifndef PLAYSHARE_INGEST_PARQUET_VALUE_JSON_H
#define PLAYSHARE_INGEST_PARQUET_VALUE_JSON_H

#include "ingest/parquet/pages.h"

/* Stored values as JSON. */

/* Appends a cell as a JSON value that is read back as the same cell. */
void ps_add_cell_json(ps_buffer *out, ps_cell cell);

/* The JSON of values that came lately. Starts zeroed. */
typedef struct {
    struct ps_known_value *known;
    ps_buffer scratch;
} ps_value_memo;

/* Appends the value with that number in the page at hand. A column's values are all keys, or none is. */
void ps_add_value_json(ps_buffer *out, ps_value_memo *memo, const ps_pages *column, uint32_t number,
                       bool is_key);
void ps_value_memo_free(ps_value_memo *memo);

#endif
