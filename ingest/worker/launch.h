/* The parent's side: starts a worker, opens files for it, and waits for it. */
#ifndef PS_INGEST_WORKER_LAUNCH_H
#define PS_INGEST_WORKER_LAUNCH_H

#include "ingest/job.h"
#include "ingest/read/paths.h"

/* Called about ten times a second. `total_bytes` is 0 where a pipe hides it. */
typedef void ps_progress(void *context, uint64_t done_bytes, uint64_t total_bytes);

typedef struct ps_worker ps_worker;

/* Gives it the first files that are no pipes, so that it reads on by itself. A failure is kept for
 * ps_worker_finish. The files must stay where they are. */
ps_worker *ps_worker_start(const ps_job *job, const ps_input_file *files, size_t count);
/* When this succeeds, the worker has ended, and its records are in `spool_fd`, which lasts until
 * ps_worker_free. `progress` may be NULL. */
ps_status ps_worker_finish(ps_worker *child, ps_progress *progress, void *progress_context, int *spool_fd,
                           ps_error *error);
/* Kills it if it still runs. Takes NULL too. */
void ps_worker_free(ps_worker *child);

#endif
