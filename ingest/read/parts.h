/* How the readers of one file share it out. A plain file is halved for each reader that comes, so that none
 * waits for another, and the heartbeats of a session meet in one thread's cache. What cannot be halved, its
 * readers take in turns, chunk by chunk. */
#ifndef PS_INGEST_READ_PARTS_H
#define PS_INGEST_READ_PARTS_H

#include <pthread.h>
#include <stdatomic.h>

#include "ingest/rows/report.h"

/* A run of chunks. */
typedef struct ps_part {
    /* Under the lock. */
    struct ps_part *next;
    uint64_t next_chunk;
    uint64_t end_chunk;
    size_t readers;
    bool unsure; /* Its first row is still being looked for. */

    /* For the reader of the chunk whose turn it is. */
    atomic_uint_fast64_t turn;
    ps_buffer unfinished;
    uint64_t line; /* See PS_PART_LINE_BITS. */

    uint64_t overlong_bytes; /* Cut from the unfinished row so far, with so many line breaks. */
    uint64_t overlong_lines;
    size_t inherited_bytes; /* What `unfinished` began with. */
} ps_part;

typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t became_sure;
    ps_part first;
    uint64_t later_count;
    bool may_halve;
    atomic_uint_fast64_t failed_chunk; /* No later one is wanted. */
    atomic_bool exhausted;             /* Another reader would find nothing to do. */
} ps_parts;

/* Fills `unfinished` with the start of the row that reaches into the chunk. False if that is not certain. */
typedef bool ps_row_finder(void *context, uint64_t chunk, ps_buffer *unfinished);

/* One part, with an unknown number of chunks. */
void ps_parts_init(ps_parts *parts);
void ps_parts_free(ps_parts *parts);

/* Leaves `done`, which may be NULL, and gives the next part to read. NULL once there is none. */
ps_part *ps_parts_join(ps_parts *parts, ps_part *done, ps_row_finder *find, void *context);

/* Needs the lock. False if the part has no chunk left. */
bool ps_parts_claim(ps_parts *parts, ps_part *part, uint64_t *chunk);

/* After the last reader. Fills in the parts' first lines, up to a fault. False if one part did not end where
 * the next began. */
bool ps_parts_conclude(const ps_parts *parts, ps_report *report);

#endif
