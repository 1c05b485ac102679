/* The parent's side: starts a worker, opens files for it, and waits for it. */
#ifndef PS_INGEST_WORKER_LAUNCH_H
#define PS_INGEST_WORKER_LAUNCH_H

#include "ingest/job.h"
#include "ingest/read/paths.h"

/* Called about ten times a second. `total_bytes` is 0 where a pipe hides it. */
typedef void ps_progress(void *context, uint64_t done_bytes, uint64_t total_bytes);

/* When this succeeds, the worker has ended and its records are in `spool_fd`. `progress` may be NULL. */
ps_status ps_worker_run(const ps_job *job, const ps_input_file *files, size_t count, int spool_fd,
                        ps_progress *progress, void *progress_context, ps_error *error);

#endif
