/* Turns one partition's marks into blocks. */
#ifndef PS_ENGINE_MINUTES_SEAL_H
#define PS_ENGINE_MINUTES_SEAL_H

#include "engine/minutes/block.h"
#include "engine/minutes/table.h"

/* `tables` has one table for each lane. They are left as they are. */
void ps_seal(const ps_table *tables, uint32_t partition, uint64_t seed, ps_block_sink *sink,
             void *sink_context);

#endif
