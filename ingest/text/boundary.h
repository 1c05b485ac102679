/* Finds where a row starts in the middle of a plain file, with certainty, and without reading up to there. */
#ifndef PS_INGEST_TEXT_BOUNDARY_H
#define PS_INGEST_TEXT_BOUNDARY_H

#include "ingest/read/stream.h"
#include "ingest/text/cells.h"

/* Gives the bytes between the last row's end and `offset`. False if the text nearby does not tell. Overwrites
 * the reader's own text, and `edges`. */
bool ps_boundary_find(const ps_stream *stream, uint64_t offset, ps_text_cells *cells, uint32_t *edges,
                      ps_buffer *unfinished);

#endif
