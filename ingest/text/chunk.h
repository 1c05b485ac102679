/* One file that any number of threads read together, a chunk at a time.
 *
 * A union cannot be undone, so no row counts until its start is certain. A thread scans its chunk on the
 * guess that the first line break ends a row. When its turn comes, it takes the unfinished row from the chunk
 * before, checks the guess, scans again if it was wrong, and passes its own unfinished row on. Only that step
 * is serial, and only within one part of the file. */
#ifndef PS_INGEST_TEXT_CHUNK_H
#define PS_INGEST_TEXT_CHUNK_H

#include "ingest/format.h"

extern const ps_file_format ps_text_format;

#endif
