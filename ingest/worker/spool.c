#include "ingest/worker/spool.h"

#include <string.h>

#include "base/files.h"

void ps_spool_add(ps_spool *spool, ps_spool_kind kind, uint32_t major, uint32_t minor, ps_slice payload) {
    PS_ASSERT(payload.size <= UINT32_MAX);
    ps_spool_header header = {kind, major, minor, (uint32_t)payload.size};
    ps_buffer record = {0};
    ps_buffer_add(&record, &header, sizeof header);
    ps_buffer_add_slice(&record, payload);
    ps_scratch_write(spool->fd, ps_buffer_slice(&record), atomic_fetch_add(&spool->end, record.size));
    ps_buffer_free(&record);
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
