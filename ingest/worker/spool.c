#include "ingest/worker/spool.h"

#include <string.h>

#include "base/files.h"

/* The kernel holds aligned pieces in large pages, which take half as long to write, map and free. */
enum { PIECE_BYTES = 256 << 10 };

static void write_out(ps_spool *spool, size_t bytes) {
    ps_buffer *rest = &spool->unwritten;
    ps_scratch_write(spool->fd, (ps_slice){rest->data, bytes}, spool->written_bytes);
    spool->written_bytes += bytes;
    rest->size -= bytes;
    memmove(rest->data, rest->data + bytes, rest->size + 1);
}

void ps_spool_add(ps_spool *spool, ps_spool_kind kind, uint32_t major, uint32_t minor, ps_slice payload) {
    PS_ASSERT(payload.size <= UINT32_MAX);
    const ps_spool_header header = {kind, major, minor, (uint32_t)payload.size};
    ps_buffer *rest = &spool->unwritten;
    pthread_mutex_lock(&spool->lock);
    ps_buffer_add(rest, &header, sizeof header);
    ps_buffer_add_slice(rest, payload);
    if (kind == PS_SPOOL_END) {
        write_out(spool, rest->size);
        ps_buffer_free(rest);
    } else if (rest->size >= PIECE_BYTES) {
        write_out(spool, rest->size - rest->size % PIECE_BYTES);
    }
    pthread_mutex_unlock(&spool->lock);
}

void ps_spool_add_block(void *spool, ps_block block) {
    ps_spool_add(spool, PS_SPOOL_BLOCK, block.epoch, block.partition, block.bytes);
}

bool ps_spool_next(ps_slice *rest, ps_spool_header *header, ps_slice *payload) {
    if (rest->size < sizeof *header)
        return false;
    memcpy(header, rest->data, sizeof *header);
    if (rest->size - sizeof *header < header->size)
        return false;
    *payload = (ps_slice){rest->data + sizeof *header, header->size};
    *rest = ps_slice_from(*rest, sizeof *header + header->size);
    return true;
}
