/* Runs the rule over one epoch's blocks, on all threads. */
#ifndef PS_AGGREGATE_TALLY_EPOCH_H
#define PS_AGGREGATE_TALLY_EPOCH_H

#include "aggregate/block_list.h"
#include "aggregate/merge.h"
#include "engine/minutes/play.h"
#include "engine/minutes/presence.h"
#include "engine/rule/rule.h"
#include "engine/rule/settings.h"
#include "engine/rule/standings.h"
#include "engine/rule/tally.h"
#include "engine/vault/vault.h"

/* Sees each player's pairs, by rising game, on the threads of ps_merge_visit. */
typedef struct {
    void (*visit)(void *context, const ps_play *play, const ps_pair *pairs, size_t count);
    void *context;
} ps_pair_observer;

/* `standings` are those of these blocks' players, or NULL to take all for proven. `observer` may be NULL.
 * Free the tally. */
void ps_tally_epoch(ps_blocks *blocks, uint64_t seed, const ps_rule *rule, const ps_vault *vault,
                    const ps_standings *standings, const ps_pair_observer *observer, ps_tally *tally);

void ps_find_presence(ps_blocks *blocks, uint64_t seed, ps_presence *presence);

#endif
