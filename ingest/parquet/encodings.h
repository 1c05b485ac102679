#ifndef PLAYSHARE_INGEST_PARQUET_ENCODINGS_H
#define PLAYSHARE_INGEST_PARQUET_ENCODINGS_H

#include "base/buffer.h"
#include "base/error.h"
#include "ingest/parquet/schema.h"
#include "ingest/text/cells.h"

/* Brings the values of a page, in any encoding but a dictionary's, into one form. */

/* Memory for pages, with room for the kernels to read around it. It counts against `*spare_bytes`. */
typedef struct {
    char *bytes;
    size_t capacity;
} ps_page_buffer;

/* What it held is lost. */
ps_status ps_page_room(ps_page_buffer *buffer, uint64_t size, size_t *spare_bytes, char **room,
                       ps_error *error);
void ps_page_buffer_free(ps_page_buffer *buffer, size_t *spare_bytes);

/* Starts zeroed. */
typedef struct {
    size_t count;
    const char *text; /* In a page buffer, so PS_PADDING_BYTES behind the last value may be read. */
    const ps_span
        *spans; /* In the text. NULL where the values have the leaf's width, and follow one another. */
    ps_page_buffer page;
    ps_page_buffer decoded;
    ps_page_buffer places;
} ps_values;

enum {
    PS_PLAIN,
    PS_PLAIN_DICTIONARY = 2,
    PS_RLE,
    PS_DELTA_NUMBERS = 5,
    PS_DELTA_LENGTHS,
    PS_DELTA_PREFIXES,
    PS_RLE_DICTIONARY,
    PS_STREAM_SPLIT
};

/* `data` lies in `values->page`, and `values->count` is set. */
ps_status ps_values_decode(ps_values *values, const ps_leaf *leaf, int64_t encoding, ps_slice data,
                           size_t *spare_bytes, ps_error *error);
void ps_values_free(ps_values *values, size_t *spare_bytes);

static inline ps_slice ps_value_at(const ps_values *values, const ps_leaf *leaf, size_t number) {
    if (!values->spans)
        return (ps_slice){values->text + number * leaf->width, leaf->width};
    const ps_span span = values->spans[number];
    return (ps_slice){values->text + span.before + 1, span.after - span.before - 1};
}

#endif
