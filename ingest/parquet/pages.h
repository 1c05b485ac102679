#ifndef PLAYSHARE_INGEST_PARQUET_PAGES_H
#define PLAYSHARE_INGEST_PARQUET_PAGES_H

#include "ingest/kernel/kernel.h"
#include "ingest/parquet/codecs.h"
#include "ingest/parquet/encodings.h"
#include "ingest/parquet/footer.h"
#include "ingest/parquet/integers.h"
#include "ingest/rows/batch.h"

/* Reads one column of one row group, a page at a time. */

/* What the columns of one thread share. Set the first three, and zero the rest. */
typedef struct {
    const ps_parquet_bytes *bytes;
    const ps_kernel *kernel;
    size_t spare_bytes;
    ps_page_buffer packed;
    ps_codecs codecs;
    uint64_t digest[2]; /* The sum of those of its pages, but for any that the rows before need too. */
} ps_page_source;

void ps_page_source_free(ps_page_source *source);

#define PS_NULL_VALUE UINT32_MAX

/* Set the first two, and zero the rest. It can be opened any number of times. */
typedef struct {
    ps_page_source *source;
    const ps_leaf *leaf;
    ps_column_chunk chunk; /* What is still to be read. */
    /* Of rows, before any level is given out. With repetition, the first row's own start is among them, since
     * only it shows where the row before ends. */
    uint64_t starts_to_pass;
    bool is_from_start;
    ps_values dictionary;
    uint64_t dictionaries; /* How many it has read, so that a caller can tell a new one. */
    ps_values plain;

    /* The page at hand. */
    size_t levels_left;
    bool is_indexed; /* Its values are the dictionary's. */
    bool has_nulls;
    ps_hybrid repetitions;
    ps_hybrid definitions;
    ps_hybrid indices;
    uint32_t next_plain;
} ps_pages;

/* With repetition, the pages before `first_row` have to be decompressed. */
void ps_pages_open(ps_pages *column, ps_column_chunk chunk, uint64_t first_row);
/* Once a page is used up, reads the next. Earlier values are then gone. */
ps_status ps_pages_fill(ps_pages *column, ps_error *error);
/* Takes up to PS_BATCH_ROWS of the page's levels. Each gives a value's number in ps_pages_values, or
 * PS_NULL_VALUE. `repetitions` may be NULL. */
ps_status ps_pages_take(ps_pages *column, size_t count, uint32_t *numbers, uint32_t *repetitions,
                        ps_error *error);
void ps_pages_close(ps_pages *column);

static inline const ps_values *ps_pages_values(const ps_pages *column) {
    return column->is_indexed ? &column->dictionary : &column->plain;
}

static inline bool ps_pages_ended(const ps_pages *column) {
    return column->levels_left == 0 && column->chunk.levels == 0;
}

#endif
