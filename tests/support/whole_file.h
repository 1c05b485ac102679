/* Reads a file as the worker does, but in the test's own process. */
#ifndef PS_TESTS_SUPPORT_WHOLE_FILE_H
#define PS_TESTS_SUPPORT_WHOLE_FILE_H

#include <sys/mman.h>
#include <unistd.h>

#include "base/files.h"
#include "ingest/ingest.h"
#include "ingest/worker/pipeline.h"
#include "tests/support/unit.h"

static inline bool feed_once(void *fd, int *next, ps_buffer *name, uint32_t *flags) {
    *flags = 0;
    ps_buffer_add_text(name, "file");
    *next = *(int *)fd;
    *(int *)fd = -1;
    return *next >= 0;
}

/* All that came of the file but its digest, which depends on the chunks' size. */
static inline void read_in_chunks(ps_slice file, ps_job *job, const ps_kernel *kernel, ps_buffer *outcome) {
    int fd = memfd_create("file", MFD_CLOEXEC);
    ps_spool spool = {.fd = memfd_create("spool", MFD_CLOEXEC)};
    atomic_uint_fast64_t progress = 0;
    ps_ingest ingest;
    ps_error error;
    assert_true(ps_write_fully(fd, file.data, file.size, 0));
    ps_pipeline_run(job, kernel, (ps_file_feed){feed_once, &fd, &progress, -1}, &spool);
    ps_input_file input = {.name = (char[]){"file"}};
    if (ps_ingest_collect(&ingest, job, &input, 1, spool.fd, &error) != PS_OK)
        ps_buffer_printf(outcome, "exit %d", (int)error.status);
    for (size_t i = 0; i < ingest.staged.blocks.count; i++)
        ps_buffer_add_slice(outcome, ingest.staged.blocks.items[i].bytes);
    for (size_t i = 0; ingest.staged.blocks.count && i < ingest.reject_count; i++)
        ps_encode(ps_reject_codec, &ingest.rejects[i], outcome);
    ps_ingest_free(&ingest);
    close(spool.fd);
}

#endif
