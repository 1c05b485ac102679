/* The scratch file through which the worker hands everything back: records, appended by any thread. */
#ifndef PS_INGEST_WORKER_SPOOL_H
#define PS_INGEST_WORKER_SPOOL_H

#include <pthread.h>

#include "engine/minutes/block.h"

typedef enum {
    PS_SPOOL_BLOCK,
    PS_SPOOL_REJECTS,
    PS_SPOOL_REPORT,
    PS_SPOOL_UNCONFINED,
    PS_SPOOL_END
} ps_spool_kind;

typedef struct {
    uint32_t kind;
    uint32_t major; /* A block's epoch. */
    uint32_t minor; /* A block's partition. */
    uint32_t size;
} ps_spool_header;

/* Set `fd`, and zero the rest. */
typedef struct {
    int fd;
    pthread_mutex_t lock;
    uint64_t written_bytes;
    ps_buffer unwritten;
} ps_spool;

/* The file is whole once PS_SPOOL_END has been added. Ends the process if the disk is full: the parent then
 * stores nothing. */
void ps_spool_add(ps_spool *spool, ps_spool_kind kind, uint32_t major, uint32_t minor, ps_slice payload);
/* A ps_block_sink for a ps_spool. */
void ps_spool_add_block(void *spool, ps_block block);
/* Takes a record off `rest`. False if there is no whole one. */
bool ps_spool_next(ps_slice *rest, ps_spool_header *header, ps_slice *payload);

#endif
