/* Saves rejected rows where they can be mended and ingested. */
#ifndef PS_INGEST_ROWS_REJECTS_H
#define PS_INGEST_ROWS_REJECTS_H

#include "ingest/ingest.h"

/* Writes two files into `folder` for each input with rejects: its rows, under their header, and beside them
 * the reasons. `first_path` gets the first file of rows. */
ps_status ps_rejects_save(const ps_ingest *ingest, const char *folder, ps_buffer *first_path,
                          ps_error *error);

/* Appends "file:line: reason". */
void ps_reject_add_line(ps_buffer *out, const ps_ingest *ingest, const ps_reject *reject);

#endif
