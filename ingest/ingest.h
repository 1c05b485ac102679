/* Telemetry in, staged minute sets out. Nothing here touches the store. */
#ifndef PS_INGEST_INGEST_H
#define PS_INGEST_INGEST_H

#include "aggregate/staged.h"
#include "ingest/rows/report.h"
#include "ingest/worker/launch.h"

/* Starts zeroed. After PS_BAD_INPUT it still has the reports and rejects so far, but nothing staged. */
typedef struct {
    ps_input_file *files; /* Borrowed. */
    size_t file_count;
    ps_report *reports; /* One for each file; zeroed where it was not reached. */
    ps_reject *rejects; /* By file and line. */
    size_t reject_count;
    ps_row_counts counts;
    size_t failed_file;           /* The first, or `file_count`. */
    ps_slice lacking_confinement; /* What the kernel could not apply to the parser. */
    ps_staged staged;
} ps_ingest;

/* `started` is a worker for the same job and files, which this frees, or NULL. A file that has to be read a
 * second time, in another way, gets flags that say so. */
ps_status ps_ingest_run(ps_ingest *ingest, const ps_job *job, ps_input_file *files, size_t count,
                        ps_worker *started, ps_progress *progress, void *progress_context, ps_error *error);
/* The second half of ps_ingest_run: takes in a finished spool, trusting none of it. */
ps_status ps_ingest_collect(ps_ingest *ingest, const ps_job *job, ps_input_file *files, size_t count,
                            int spool_fd, ps_error *error);
void ps_ingest_free(ps_ingest *ingest);

#endif
