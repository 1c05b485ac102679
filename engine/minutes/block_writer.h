/* Writes blocks, from runs in their order. */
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

typedef struct {
    const uint8_t *key; /* Readable for a wallet's length at least. */
    ps_run run;
    uint32_t tag;
    bool same_player; /* As the run before it. */
} ps_player_run;

/* Players come in block order, and a player's runs by game and minute. Runs may touch, but not overlap. */
void ps_block_write_runs(ps_block_writer *writer, const ps_player_run *runs, size_t count);
void ps_block_write(ps_block_writer *writer, ps_player player, const ps_run *runs, size_t count);
/* Hands over what is left, and frees the writer. */
void ps_block_finish(ps_block_writer *writer);

#endif
