/* How the worker and its parent talk. The worker opens nothing itself: it asks for each file over a socket.
 */
#ifndef PS_INGEST_WORKER_CHANNEL_H
#define PS_INGEST_WORKER_CHANNEL_H

#include <stdatomic.h>

#include "base/buffer.h"

/* The hidden argument that makes the program a worker. */
#define PS_WORKER_ARGUMENT "--ingest-worker"

/* The descriptors that a worker starts with. */
enum { PS_SOCKET_FD = 3, PS_JOB_FD = 4, PS_SPOOL_FD = 5, PS_SCRATCH_FD = 6, PS_WORKER_FDS = 4 };

/* The job's file starts with this, which both sides map; the encoded job follows. */
typedef struct {
    atomic_uint_fast64_t progress_bytes;
} ps_worker_shared;

/* Answers a request. An `fd` of -1 says that there are no more files. */
bool ps_channel_send(int socket, int fd, const char *name, uint32_t flags);
/* Asks for the next file. False when there is none. */
bool ps_channel_request(int socket, int *fd, ps_buffer *name, uint32_t *flags);

#endif
