/* Bytes from a file or a pipe, through any decompression and transcoding, as plain text. */
#ifndef PS_INGEST_READ_STREAM_H
#define PS_INGEST_READ_STREAM_H

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

#include "base/buffer.h"
#include "ingest/read/mapping.h"

typedef struct ps_stream ps_stream;

/* One layer. `fill` gives at least one byte, or none at the end. */
struct ps_stream {
    ps_status (*fill)(ps_stream *stream, char *out, size_t size, size_t *got, ps_error *error);
    void (*release)(void *state);
    void *state;
    const char *name; /* "gzip"; NULL for the file itself. */
    ps_stream *inner;
    ps_buffer ahead; /* Peeked bytes, of which `ahead_used` have been read since. */
    size_t ahead_used;
    bool ended;
    bool only_copies; /* For now, other threads do this layer's work. */
};

/* How many of a file's frames may be decompressed side by side, each in so much memory. */
enum { PS_FRAME_AHEAD_BYTES = 32 << 20 };
typedef struct {
    size_t most;
    atomic_bool wanted; /* Once a thread is left without a file of its own. */
} ps_frames_ahead;

/* Stacks the layers that the content calls for. Adds each byte taken from `fd` to `progress_bytes`. Takes
 * over `fd`; close `*stream` even after a failure. `frames_ahead` may be NULL. */
ps_status ps_stream_open(int fd, const ps_frames_ahead *frames_ahead, atomic_uint_fast64_t *progress_bytes,
                         ps_stream **stream, ps_error *error);
void ps_stream_close(ps_stream *stream);

/* Gives fewer than `size` bytes only at the end. */
ps_status ps_stream_read(ps_stream *stream, char *out, size_t size, size_t *got, ps_error *error);
/* Shows the next `size` bytes, or all that are left, and leaves them unread. */
ps_status ps_stream_peek(ps_stream *stream, size_t size, ps_slice *head, ps_error *error);
/* Passes over bytes that were peeked. */
void ps_stream_skip(ps_stream *stream, size_t size);

/* The bytes taken from the file or pipe so far. */
uint64_t ps_stream_consumed(const ps_stream *stream);

/* A plain file can be read by several threads at once. Offsets count from what is next to be read. */
bool ps_stream_is_plain_file(const ps_stream *stream);
uint64_t ps_stream_remaining(const ps_stream *stream);
ps_status ps_stream_read_at(const ps_stream *stream, uint64_t offset, char *out, size_t size,
                            ps_error *error);
/* Tries to map the whole file, and returns the place in it of what is next to be read. */
uint64_t ps_stream_map(const ps_stream *stream, ps_mapping *mapping);
/* Neither way counts as progress by itself. */
void ps_stream_note_progress(const ps_stream *stream, size_t size);
/* Fails if what was read through the mapping may not have been the file's. */
ps_status ps_stream_check_mapping(const ps_stream *stream, const ps_mapping *mapping, ps_error *error);

typedef struct {
    int fd;
    uint64_t end;
    pthread_mutex_t lock;
} ps_scratch_file;

/* Says where all that is left of the stream lies. Unless it is a plain file, that is copied to the scratch
 * file. */
ps_status ps_stream_settle(ps_stream *stream, ps_scratch_file *scratch, int *fd, uint64_t *start,
                           uint64_t *size, ps_error *error);

#define PS_SHRANK_FAULT "the file shrank while it was being read. Run again once it is complete"

/* The layers. Each takes over `inner`. */
ps_stream *ps_stream_layer(ps_stream layer);
ps_stream *ps_gzip_open(ps_stream *inner);
ps_stream *ps_zstd_open(ps_stream *inner, const ps_frames_ahead *frames_ahead);
/* Returns `inner` itself unless `head` is UTF-16. */
ps_stream *ps_utf16_open(ps_stream *inner, ps_slice head);

#endif
