#ifndef PLAYSHARE_INGEST_FORMAT_H
#define PLAYSHARE_INGEST_FORMAT_H

#include <unistd.h>

#include "base/error.h"
#include "ingest/job.h"
#include "ingest/read/stream.h"
#include "ingest/rows/report.h"
#include "ingest/text/reader.h"

/* What the pipeline asks of a file format. */

struct ps_text_reader;

/* One file while it is being read. */
typedef struct {
    const char *name; /* Only while it is opened. */
    const ps_job *job;
    const ps_kernel *kernel;
    ps_names names;
    uint32_t flags;
    ps_stream *stream;
    ps_scratch_file *scratch;
    ps_report report;
    ps_error error; /* A fault is left here. */
} ps_file_reading;

typedef struct {
    /* Reads what describes the file, and returns the state for the other functions. */
    void *(*open)(ps_file_reading *reading);
    /* Gives rows to the reader's consumer until none is left. Any number of threads call it at once. */
    void (*read)(void *state, struct ps_text_reader *reader);
    /* Whether another thread would find nothing to do. */
    bool (*is_exhausted)(const void *state);
    /* Completes the report and the error, once all that the threads found is in. Frees the state. */
    void (*close)(void *state);
} ps_file_format;

#endif
