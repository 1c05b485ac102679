/* Turns one partition's marks into blocks. */
#ifndef PS_AGGREGATE_MARKS_SEAL_H
#define PS_AGGREGATE_MARKS_SEAL_H

#include "aggregate/marks/mark_buffer.h"
#include "engine/minutes/block.h"

/* `buffers` has one for each width class, and may hold repeats. They are left as they are. */
void ps_seal(const ps_mark_buffer *buffers, uint32_t partition, uint64_t seed, ps_block_sink *sink,
             void *sink_context);

#endif
