/* Blocks: the immutable, compact form of minute sets, in scratch files and in the store alike.
 * docs/formats.md gives the bytes. A block holds players of one epoch and partition, ordered by hash and
 * then by key. Any number of blocks may hold the same player: together they mean the union. */
#ifndef PS_ENGINE_MINUTES_BLOCK_H
#define PS_ENGINE_MINUTES_BLOCK_H

#include "engine/minutes/play.h"

enum { PS_BLOCK_MAX_BYTES = 1 << 20 };

typedef struct {
    uint32_t epoch;
    uint32_t partition;
    ps_slice bytes;
} ps_block;

/* Takes a finished block, whose bytes last only for the call. May be called from several threads at once. */
typedef void ps_block_sink(void *context, ps_block block);

/* A run is packed into three bytes: its two minutes, and then what follows it. */
enum { PS_RUN_BYTES = 3, PS_MINUTE_BITS = 11 };
enum { PS_NEXT_PLAYER = 0, PS_NEXT_RUN = 1, PS_NEXT_GAME = 2 };

/* Replaces `plays` with the next batch of `rest`, which is not empty, and takes that from it. False for
 * malformed bytes. The players' keys stay in the block. */
bool ps_block_read(ps_slice *rest, ps_plays *plays);

/* For blocks from a source that is not trusted: checks the form, the order and the partition. */
bool ps_block_valid(ps_block block, uint64_t seed);

#endif
