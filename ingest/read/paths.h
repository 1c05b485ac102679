/* From the paths on a command line to the files that will be read. */
#ifndef PS_INGEST_READ_PATHS_H
#define PS_INGEST_READ_PATHS_H

#include "base/buffer.h"

typedef struct {
    char *name; /* "-" is standard input. */
    uint64_t size_bytes;
    int64_t modified_ns; /* Both are 0 for a pipe. */
} ps_input_file;

/* Starts zeroed. */
typedef struct {
    ps_input_file *items;
    size_t count;
    size_t passed_over; /* Hidden files and export manifests in folders. */
} ps_input_files;

/* Adds a file, or all below a folder in the order of their names. */
ps_status ps_paths_add(ps_input_files *files, const char *path, ps_error *error);
void ps_paths_free(ps_input_files *files);
/* Safe to print. */
void ps_add_file_name(ps_buffer *out, const char *name);

#endif
