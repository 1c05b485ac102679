/* Reads all files of one ingest on all threads. Each thread takes a file of its own while there are any left,
 * which suits many small or compressed files, and then helps with those that are still open, which suits one
 * large one. */
#ifndef PS_INGEST_WORKER_PIPELINE_H
#define PS_INGEST_WORKER_PIPELINE_H

#include <stdatomic.h>

#include "ingest/job.h"
#include "ingest/kernel/kernel.h"
#include "ingest/worker/spool.h"

typedef struct {
    /* Opens the next file, and gives its name and flags. False when there is none. One thread calls it at a
     * time. */
    bool (*next)(void *context, int *fd, ps_buffer *name, uint32_t *flags);
    void *context;
    atomic_uint_fast64_t *progress_bytes;
    int scratch_fd; /* An empty file, for what has to be read out of order and comes through a pipe. */
} ps_file_feed;

/* Spools the rejects and a report for each file; then the blocks, unless a file has failed; then
 * PS_SPOOL_END. */
void ps_pipeline_run(const ps_job *job, const ps_kernel *kernel, ps_file_feed feed, ps_spool *spool);

#endif
