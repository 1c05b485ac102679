#ifndef PLAYSHARE_ENGINE_RULE_STANDINGS_H
#define PLAYSHARE_ENGINE_RULE_STANDINGS_H

#include "base/buffer.h"
#include "base/codec.h"
#include "base/keccak.h"

/* What step 4a found for each player of an epoch. It holds no id: a player is known by their place in the
 * order of their partition's blocks. */

/* One byte: on how many of the epochs before the player was seen, and this bit if they are proven. */
enum { PS_PROVEN = 0x80 };

/* Starts zeroed, which is also how it stands where nobody asked. */
typedef struct {
    ps_buffer *by_partition;
    uint32_t history_epochs; /* How many of the epochs before have play. */
    uint32_t lost_epochs;    /* How many more were pruned without a trace of their players. */
    /* What proved a player. */
    uint32_t proven_days;
    ps_hash list_digest;
} ps_standings;

void ps_standings_codec(ps_codec *codec, void *standings);
void ps_standings_free(ps_standings *standings);

#endif
