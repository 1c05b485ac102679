#ifndef PLAYSHARE_AGGREGATE_SPANS_H
#define PLAYSHARE_AGGREGATE_SPANS_H

#include "engine/minutes/block.h"
#include "engine/minutes/mark.h"

/* Long stretches of play. As marks, a week would be 315 of them; here it is one record for each epoch. */

/* Starts zeroed. Use each from one thread. */
typedef struct {
    struct ps_long_span *items;
    size_t count;
    ps_buffer keys;
} ps_spans;

/* Minutes count from the genesis. True once they should be written, to bound their memory. */
bool ps_spans_add(ps_spans *spans, uint64_t seed, const ps_mark *mark, uint32_t first, uint32_t last);

/* Writes them as blocks, and leaves it zeroed. */
void ps_spans_write(ps_spans *spans, ps_block_sink *sink, void *sink_context);

#endif
