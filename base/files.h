/* Whole-file reads, and writes that survive a crash. */
#ifndef PS_BASE_FILES_H
#define PS_BASE_FILES_H

#include <errno.h>
#include <sys/types.h>

#include "base/buffer.h"

/* Reads until `size` bytes or the end; -1 with errno on a fault. A negative `offset` reads in sequence. */
ssize_t ps_read_fully(int fd, void *data, size_t size, off_t offset);
/* Likewise; false with errno. */
bool ps_write_fully(int fd, const void *data, size_t size, off_t offset);

/* Appends the file to `content`. Pipes work too. More than `max_bytes` is bad input. */
ps_status ps_file_read(const char *path, size_t max_bytes, ps_buffer *content, ps_error *error);
/* Creates or overwrites the file, and starts writing it to disk. ps_path_sync waits for that. */
ps_status ps_file_write(const char *path, ps_slice content, ps_error *error);
/* Replaces the file atomically and durably. */
ps_status ps_file_replace(const char *path, ps_slice content, ps_error *error);

/* For what holds players' ids. */
enum { PS_PRIVATE_FILE = 0600, PS_PRIVATE_FOLDER = 0700 };

/* The same, with exactly this mode, whatever the umask. */
ps_status ps_file_replace_as(const char *path, ps_slice content, mode_t mode, ps_error *error);

bool ps_path_exists(const char *path);
/* fsync for a file or a folder. */
ps_status ps_path_sync(const char *path, ps_error *error);
/* The folder that holds `path`. The caller frees it. */
char *ps_path_parent(const char *path);
/* Points into `path`. */
const char *ps_path_name(const char *path);
/* mkdir -p, durably. */
ps_status ps_folder_create(const char *path, ps_error *error);
/* The same, with this mode for the last folder if it is new. */
ps_status ps_folder_create_as(const char *path, mode_t mode, ps_error *error);

/* A file without a name in $TMPDIR, else /var/tmp, else /tmp, which goes when it is closed. */
ps_status ps_scratch_open(int *fd, ps_error *error);
/* Writes to such a file, or ends the process. */
void ps_scratch_write(int fd, ps_slice bytes, uint64_t offset);

#endif
