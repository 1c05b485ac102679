/* Hands the chunks of a stream, in order, to any number of threads.
 *
 * Only one thread at a time can decompress, and taking turns at it would move the decoder's window from core
 * to core and wake a thread for each chunk. So the thread that fills the queue goes on until it is full,
 * which is never while decompressing is the slowest step. A thread is given its chunks without a copy while
 * it is alone, or while the source is quick. */
#ifndef PS_INGEST_READ_CHUNK_QUEUE_H
#define PS_INGEST_READ_CHUNK_QUEUE_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

enum { PS_QUEUE_SLOTS = 8 };

typedef struct {
    uint64_t number;
    size_t size;
    bool was_quick; /* The source had only to copy it. */
    ps_error error; /* Its status is PS_OK for a chunk that could be read. */
} ps_fetched;

/* Reads the next chunk into `bytes`. False if there is none. Never called from two threads at once. */
typedef bool ps_chunk_source(void *context, char *bytes, ps_fetched *fetched);

typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    size_t chunk_bytes;
    char *bytes; /* Of the slots. NULL until two threads have met. */
    ps_fetched slots[PS_QUEUE_SLOTS];
    bool in_use[PS_QUEUE_SLOTS];
    uint64_t filled;
    uint64_t taken;
    bool filling;
    bool is_quick;
    bool ended;
} ps_chunk_queue;

void ps_chunk_queue_init(ps_chunk_queue *queue, size_t chunk_bytes);
void ps_chunk_queue_free(ps_chunk_queue *queue);
/* Gives what `source` would, and may call it for other threads as well. */
bool ps_chunk_queue_take(ps_chunk_queue *queue, ps_chunk_source *source, void *context, char *bytes,
                         ps_fetched *fetched);

#endif
