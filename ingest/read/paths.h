#ifndef PLAYSHARE_INGEST_READ_PATHS_H
#define PLAYSHARE_INGEST_READ_PATHS_H

#include "base/buffer.h"
#include "ingest/job.h"

/* From the paths on a command line to the files that will be read. */

/* How a file is to be read. */
enum {
    PS_FILE_GROWING = 1,   /* Its last line is left, unless it has its line break. */
    PS_FILE_REWRITTEN = 2, /* Through a layer of ingest/read/rewrite.h, whatever its head shows. */
    PS_FILE_IN_ONE_PART = 4
};

typedef struct {
    char *name; /* "-" is standard input. */
    uint64_t size_bytes;
    int64_t modified_ns; /* Both are 0 for a pipe. */
    uint32_t flags;
    bool may_be_growing; /* It has just been written, and lacks its last line break. */
    bool has_grown;      /* An earlier version of it is known. */
} ps_input_file;

typedef struct {
    char *name;
    const char *reason;
} ps_passed_over;

/* Starts zeroed. */
typedef struct {
    ps_input_file *items;
    size_t count;
    ps_passed_over *passed_over; /* What folders hold that is no telemetry. */
    size_t passed_over_count;
} ps_input_files;

/* Adds a file, or all below a folder in the order of their names. */
ps_status ps_paths_add(ps_input_files *files, const char *path, const ps_job *job, ps_error *error);
void ps_paths_free(ps_input_files *files);

/* Safe to print. */
void ps_add_file_name(ps_buffer *out, const char *name);

#endif
