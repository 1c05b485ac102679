#ifndef PLAYSHARE_STORE_RECORDS_HISTORY_H
#define PLAYSHARE_STORE_RECORDS_HISTORY_H

#include "aggregate/block_list.h"
#include "aggregate/staged.h"
#include "engine/rule/settings.h"
#include "engine/rule/standings.h"
#include "engine/vault/vault.h"
#include "store/store.h"

/* Who was seen in the epochs before one, which is what proves a player. Changes need the lock. */

/* Fills zeroed standings for the players of `blocks`: those that the epoch's plan pinned, if the blocks are
 * `pinned` too and the rule proves players in the same way, and else from the store and from what is staged.
 */
ps_status ps_store_standings(ps_store *store, uint32_t epoch, ps_blocks *blocks, bool pinned,
                             const ps_staged *staged, const ps_rule *rule, ps_standings *standings,
                             ps_error *error);
/* For the plan that is being frozen. Zeroed ones, or NULL, pin nothing. */
void ps_store_pin_standings(ps_store *store, uint32_t epoch, const ps_standings *standings);

/* Before an epoch is pruned: keeps a keyed hash of each of its players, if a later epoch may still need them.
 */
ps_status ps_store_keep_seen(ps_store *store, const ps_vault *vault, uint32_t epoch, ps_error *error);
/* Drops those that no epoch needs any more. */
void ps_store_tidy_seen(ps_store *store, const ps_vault *vault);

#endif
