/* One file that any number of threads read together, a chunk at a time.
 *
 * A union cannot be undone, so no row counts until its start is certain. A thread scans its chunk on the
 * guess that the first line break ends a row. When its turn comes, it takes the unfinished row from the chunk
 * before, checks the guess, scans again if it was wrong, and passes its own unfinished row on. Only that step
 * is serial. */
#ifndef PS_INGEST_CHUNK_H
#define PS_INGEST_CHUNK_H

#include <pthread.h>

#include "ingest/json/frame.h"
#include "ingest/parser.h"
#include "ingest/stream/stream.h"

typedef struct {
    ps_stream *stream;
    ps_layout layout;
    atomic_uint_fast64_t kept_rejects;

    pthread_mutex_t read_lock;
    uint64_t next_chunk;
    atomic_bool exhausted;
    ps_frame frame;

    pthread_mutex_t turn_lock;
    pthread_cond_t turn_changed;
    atomic_uint_fast64_t turn;
    ps_buffer unfinished;
    uint64_t line;

    /* Under turn_lock. Of several faults the earliest is kept, so that threads do not change the message. */
    ps_report report;
    ps_error error;
    atomic_uint_fast64_t failed_chunk;
} ps_reading_file;

/* Reads the head, and takes over `fd`. A fault is left in `error`, as all later ones are. */
ps_reading_file *ps_chunks_open(int fd, const char *name, uint32_t source, const ps_job *job,
                                const ps_names *names, atomic_uint_fast64_t *progress_bytes);
/* Room for the edges of one thread. */
uint32_t *ps_chunks_alloc_edges(void);
/* Parses chunks until none is left. */
void ps_chunks_read(ps_reading_file *file, ps_parser *parser, uint32_t *edges);
void ps_chunks_close(ps_reading_file *file);

#endif
