#ifndef PLAYSHARE_INGEST_PARQUET_ROWS_H
#define PLAYSHARE_INGEST_PARQUET_ROWS_H

#include "base/error.h"
#include "ingest/parquet/footer.h"
#include "ingest/parquet/selection.h"
#include "ingest/text/reader.h"

/* One thread's way from a Parquet file's pages to the common batch. */

typedef struct ps_parquet_rows ps_parquet_rows;

/* Borrows all. The text reader lends its batch, and finds the fields that lie in JSON. */
ps_parquet_rows *ps_parquet_rows_create(const ps_parquet_bytes *bytes, const ps_footer *footer,
                                        const ps_selection *selection, ps_text_reader *text_reader);
/* Marks some rows of a group. Where the selection has entries, it must be all of them. */
ps_status ps_parquet_rows_read(ps_parquet_rows *rows, const ps_row_group *group, uint64_t first,
                               uint64_t count, ps_error *error);
void ps_parquet_rows_free(ps_parquet_rows *rows);

#endif
