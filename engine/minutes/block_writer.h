/* Writes blocks, a run at a time. */
#ifndef PS_ENGINE_MINUTES_BLOCK_WRITER_H
#define PS_ENGINE_MINUTES_BLOCK_WRITER_H

#include "engine/minutes/block.h"

/* Set the first four fields, and zero the rest. */
typedef struct {
    uint32_t epoch;
    uint32_t partition;
    ps_block_sink *sink;
    void *sink_context;
    uint8_t *bytes;
    size_t size;
    size_t capacity;
    ps_run last;
} ps_block_writer;

/* Players come in block order, and a player's runs by game and minute. Runs may touch, but not overlap. The
 * player's bytes must be readable for a wallet's length at least. */
void ps_block_write_run(ps_block_writer *writer, ps_player player, bool same_player, ps_run run);
void ps_block_write(ps_block_writer *writer, ps_player player, const ps_run *runs, size_t count);
/* Hands over what is left, and frees the writer. */
void ps_block_finish(ps_block_writer *writer);

#endif
