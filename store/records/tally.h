#ifndef PLAYSHARE_STORE_RECORDS_TALLY_H
#define PLAYSHARE_STORE_RECORDS_TALLY_H

#include "aggregate/staged.h"
#include "aggregate/tally_epoch.h"
#include "base/error.h"
#include "store/store.h"

/* Runs the rule over an epoch's minutes in the store. */

/* Of the generations below `limit`, together with what is staged, which may be NULL. Free the tally even
 * after a failure. */
ps_status ps_store_tally(ps_store *store, uint32_t epoch, uint64_t limit, const ps_staged *staged,
                         const ps_rule *rule, const ps_vault *vault, const ps_pair_observer *observer,
                         ps_tally *tally, ps_error *error);

#endif
