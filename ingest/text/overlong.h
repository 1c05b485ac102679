#ifndef PLAYSHARE_INGEST_TEXT_OVERLONG_H
#define PLAYSHARE_INGEST_TEXT_OVERLONG_H

#include "base/buffer.h"
#include "ingest/text/layout.h"

/* A row past the limit is rejected, and the rows after it are read. To find its end and its player, its long
 * values are cut out as it comes in. */

/* Appends a short stand-in for the start of a row, after which the rest of the row scans as it would have. */
void ps_add_shortened(ps_buffer *out, ps_slice unfinished, const ps_layout *layout);

#endif
