/* An epoch's minute sets in the store. Each ingest adds a generation: some blocks, and the sources behind
 * them. A frozen plan pins the generations that it saw; later ones are merged as they buffer up. */
#ifndef PS_STORE_RECORDS_GENERATIONS_H
#define PS_STORE_RECORDS_GENERATIONS_H

#include "aggregate/staged.h"
#include "aggregate/tally_epoch.h"
#include "engine/rule/tally.h"
#include "store/store.h"

#define PS_ALL_GENERATIONS UINT64_MAX

/* Adds the checked blocks of the generations below `limit`. They last as long as the snapshot. */
ps_status ps_store_blocks(ps_store *store, uint32_t epoch, uint64_t limit, ps_blocks *blocks,
                          ps_error *error);
ps_status ps_store_sources(ps_store *store, uint32_t epoch, ps_sources *sources, ps_error *error);
/* Of all generations. It is known of a pruned epoch too. */
ps_status ps_store_presence(ps_store *store, uint32_t epoch, ps_presence *presence, ps_error *error);

bool ps_store_has_play(const ps_store *store, uint32_t epoch);
/* Whether minutes were dropped and their source records kept. Any play that it has now is only a part. */
bool ps_store_is_pruned(const ps_store *store, uint32_t epoch);

/* The epochs to which a publication adds minutes that their frozen plan lacks. */
typedef struct {
    uint32_t *epochs;
    size_t count;
} ps_late_epochs;

/* Needs the lock, and the store's seed. `staged` must last until the commit. Content that an epoch has
 * already is not stored again, nor are minutes for a pruned epoch. Free `late->epochs`. */
ps_status ps_store_publish(ps_store *store, ps_staged *staged, ps_late_epochs *late, ps_error *error);

/* Drops the epoch's blocks, and its source records too unless `keep_sources`. Needs the lock. */
ps_status ps_store_drop_play(ps_store *store, uint32_t epoch, bool keep_sources, ps_error *error);

#endif
