/* One file that any number of threads read together, a chunk at a time.
 *
 * A union cannot be undone, so no row counts until its start is certain. A thread scans its chunk on the
 * guess that the first line break ends a row. When its turn comes, it takes the unfinished row from the chunk
 * before, checks the guess, scans again if it was wrong, and passes its own unfinished row on. Only that step
 * is serial, and only within one part of the file. */
#ifndef PS_INGEST_TEXT_CHUNK_H
#define PS_INGEST_TEXT_CHUNK_H

#include "ingest/read/chunk_queue.h"
#include "ingest/read/parts.h"
#include "ingest/read/stream.h"
#include "ingest/text/json/frame.h"
#include "ingest/text/reader.h"

typedef struct {
    const ps_job *job;
    ps_names names;
    uint32_t flags;
    ps_stream *stream;
    ps_layout layout;
    bool in_parallel; /* Its chunks can be fetched in any order. */
    ps_mapping mapping;
    uint64_t body_at; /* In the mapping. */
    atomic_uint_fast64_t kept_rejects;

    ps_parts parts;
    ps_chunk_queue queue; /* Unless it is read in parallel. */
    ps_frame frame;       /* For the thread that fills the queue. */

    /* Of several faults the earliest is kept, so that threads do not change the message. */
    pthread_mutex_t turn_lock;
    pthread_cond_t turn_changed;
    ps_ending ending;
    ps_report report;
    ps_error error;
    uint64_t error_line; /* 0 if the fault has no place. */
} ps_reading_file;

/* Reads the head, and takes over `fd`. A fault is left in `error`, as all later ones are. */
ps_reading_file *ps_chunks_open(int fd, const ps_input_file *input, uint32_t source, const ps_job *job,
                                const ps_names *names, atomic_uint_fast64_t *progress_bytes);
/* Parses chunks until none is left. */
void ps_chunks_read(ps_reading_file *file, ps_text_reader *text_reader);
/* After the last reader: completes the report, and the error if there is one. */
void ps_chunks_conclude(ps_reading_file *file);
/* After that: fails if the last line shows the file to be cut short. */
ps_status ps_chunks_check_ending(ps_reading_file *file, ps_error *error);

void ps_chunks_close(ps_reading_file *file);

#endif
