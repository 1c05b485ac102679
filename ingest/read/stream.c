#include "ingest/read/stream.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "base/memory.h"

enum { MAGIC_BYTES = 4, MOST_LAYERS = 3 };

typedef struct {
    int fd;
    bool regular;
    /* A regular file is read up to its size at the start, so that one that grows has an end. */
    uint64_t offset;
    uint64_t end;
    atomic_uint_fast64_t *progress_bytes;
} file;

static ps_status fail_as_shrunk(ps_error *error) {
    return ps_fail(error, PS_BAD_INPUT, PS_SHRANK_FAULT);
}

static ps_status read_exactly(const file *source, uint64_t offset, char *out, size_t size, ps_error *error) {
    ssize_t got = ps_read_fully(source->fd, out, size, (off_t)offset);
    if (got < 0)
        return ps_fail_system(error, "read", "it");
    return (size_t)got < size ? fail_as_shrunk(error) : PS_OK;
}

static ps_status fill_from_file(ps_stream *stream, char *out, size_t size, size_t *got, ps_error *error) {
    file *source = stream->state;
    if (source->regular) {
        *got = PS_MIN(size, source->end - source->offset);
        source->offset += *got;
        *source->progress_bytes += *got;
        return read_exactly(source, source->offset - *got, out, *got, error);
    }
    ssize_t count = ps_read_fully(source->fd, out, size, -1);
    if (count < 0)
        return ps_fail_system(error, "read", "it");
    *got = (size_t)count;
    source->offset += *got;
    *source->progress_bytes += *got;
    return PS_OK;
}

static void close_file(void *state) {
    close(((file *)state)->fd);
    free(state);
}

ps_stream *ps_stream_layer(ps_stream layer) {
    return ps_duplicate(&layer, 1, sizeof layer);
}

static ps_stream *open_file(int fd, atomic_uint_fast64_t *progress_bytes) {
    file source = {.fd = fd};
    source.progress_bytes = progress_bytes;
    struct stat info;
    off_t offset = lseek(fd, 0, SEEK_CUR);
    if (fstat(fd, &info) == 0 && S_ISREG(info.st_mode) && offset >= 0 && offset < info.st_size)
        source = (file){fd, true, (uint64_t)offset, (uint64_t)info.st_size, progress_bytes};
    return ps_stream_layer((ps_stream){
        .fill = fill_from_file, .release = close_file, .state = ps_duplicate(&source, 1, sizeof source)});
}

static bool is_zstd(ps_slice head) {
    /* Or a skippable frame, which pzstd puts first. */
    return ps_slice_starts(head, "\x28\xB5\x2F\xFD") ||
           (head.size == MAGIC_BYTES && (head.data[0] & 0xF0) == 0x50 && ps_slice_ends(head, "\x2A\x4D\x18"));
}

ps_status ps_stream_open(int fd, const ps_frames_ahead *frames_ahead, atomic_uint_fast64_t *progress_bytes,
                         ps_stream **stream, ps_error *error) {
    ps_slice head;
    *stream = open_file(fd, progress_bytes);
    for (int layers = 0;; layers++) {
        PS_TRY(ps_stream_peek(*stream, MAGIC_BYTES, &head, error));
        if (layers < MOST_LAYERS && ps_slice_starts(head, "\x1F\x8B"))
            *stream = ps_gzip_open(*stream);
        else if (layers < MOST_LAYERS && is_zstd(head))
            *stream = ps_zstd_open(*stream, frames_ahead);
        else
            break;
    }
    *stream = ps_utf16_open(*stream, head);
    return PS_OK;
}

void ps_stream_close(ps_stream *stream) {
    while (stream) {
        ps_stream *inner = stream->inner;
        stream->release(stream->state);
        ps_buffer_free(&stream->ahead);
        free(stream);
        stream = inner;
    }
}

static ps_status fill_fully(ps_stream *stream, char *out, size_t size, size_t *got, ps_error *error) {
    for (*got = 0; *got < size && !stream->ended;) {
        size_t more = 0;
        PS_TRY(stream->fill(stream, out + *got, size - *got, &more, error));
        stream->ended = more == 0;
        *got += more;
    }
    return PS_OK;
}

static ps_slice unread(const ps_stream *stream) {
    return ps_slice_from(ps_buffer_slice(&stream->ahead), stream->ahead_used);
}

ps_status ps_stream_read(ps_stream *stream, char *out, size_t size, size_t *got, ps_error *error) {
    size_t peeked = PS_MIN(size, unread(stream).size);
    memcpy(out, unread(stream).data, peeked);
    stream->ahead_used += peeked;
    ps_status status = fill_fully(stream, out + peeked, size - peeked, got, error);
    *got += peeked;
    return status;
}

ps_status ps_stream_peek(ps_stream *stream, size_t size, ps_slice *head, ps_error *error) {
    size_t missing = size - PS_MIN(size, unread(stream).size), got;
    PS_TRY(fill_fully(stream, ps_buffer_room(&stream->ahead, missing), missing, &got, error));
    ps_buffer_grew(&stream->ahead, got);
    *head = (ps_slice){unread(stream).data, PS_MIN(size, unread(stream).size)};
    return PS_OK;
}

void ps_stream_skip(ps_stream *stream, size_t size) {
    PS_ASSERT(size <= unread(stream).size);
    stream->ahead_used += size;
}

uint64_t ps_stream_consumed(const ps_stream *stream) {
    while (stream->inner)
        stream = stream->inner;
    const file *source = stream->state;
    return source->regular ? source->end : source->offset;
}

bool ps_stream_is_plain_file(const ps_stream *stream) {
    return !stream->inner && ((const file *)stream->state)->regular;
}

uint64_t ps_stream_remaining(const ps_stream *stream) {
    const file *source = stream->state;
    return source->end - source->offset + unread(stream).size;
}

ps_status ps_stream_read_at(const ps_stream *stream, uint64_t offset, char *out, size_t size,
                            ps_error *error) {
    const file *source = stream->state;
    ps_slice peeked = unread(stream);
    size_t copied = offset < peeked.size ? PS_MIN(size, peeked.size - offset) : 0;
    if (copied)
        memcpy(out, peeked.data + offset, copied);
    return copied == size ? PS_OK
                          : read_exactly(source, source->offset + offset + copied - peeked.size, out + copied,
                                         size - copied, error);
}

uint64_t ps_stream_map(const ps_stream *stream, ps_mapping *mapping) {
    const file *source = stream->state;
    ps_mapping_open(mapping, source->fd, source->end);
    return source->offset - unread(stream).size;
}

void ps_stream_note_progress(const ps_stream *stream, size_t size) {
    *((const file *)stream->state)->progress_bytes += size;
}

ps_status ps_stream_check_mapping(const ps_stream *stream, const ps_mapping *mapping, ps_error *error) {
    const file *source = stream->state;
    struct stat info;
    /* The rest of the page that a cut falls in reads as zeros, without any signal. */
    if (fstat(source->fd, &info) == 0 && (uint64_t)info.st_size < source->end)
        return fail_as_shrunk(error);
    return mapping->damaged
               ? ps_fail(error, PS_FAILED,
                         "cannot read it: the disk failed, or the file was written anew meanwhile. Run again")
               : PS_OK;
}

ps_status ps_stream_settle(ps_stream *stream, ps_scratch_file *scratch, int *fd, uint64_t *start,
                           uint64_t *size, ps_error *error) {
    enum { STEP_BYTES = 256 << 10 };
    if (ps_stream_is_plain_file(stream)) {
        const file *source = stream->state;
        *fd = source->fd;
        *size = ps_stream_remaining(stream);
        *start = source->end - *size;
        return PS_OK;
    }
    char *bytes = ps_resize(NULL, STEP_BYTES, 1);
    ps_status status = PS_OK;
    pthread_mutex_lock(&scratch->lock);
    *fd = scratch->fd;
    *start = scratch->end;
    for (size_t got = STEP_BYTES; got == STEP_BYTES && status == PS_OK; scratch->end += got) {
        status = ps_stream_read(stream, bytes, STEP_BYTES, &got, error);
        ps_scratch_write(scratch->fd, (ps_slice){bytes, got}, scratch->end);
    }
    *size = scratch->end - *start;
    pthread_mutex_unlock(&scratch->lock);
    free(bytes);
    return status;
}
