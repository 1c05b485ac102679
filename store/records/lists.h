#ifndef PLAYSHARE_STORE_RECORDS_LISTS_H
#define PLAYSHARE_STORE_RECORDS_LISTS_H

#include "base/error.h"
#include "engine/rule/settings.h"
#include "store/store.h"

/* The members of the player lists that plans were made with, by content. The newest list is stored whole, and
 * an older one as its difference from a newer one. Changes need the lock. */

/* Gives a stored plan's rule the members of its lists. */
ps_status ps_store_lists(ps_store *store, ps_rule *rule, ps_error *error);

/* Stores the lists of `rule`. Those of `earlier`, the rule of the plan before, shrink to their differences.
 */
ps_status ps_store_add_lists(ps_store *store, const ps_rule *rule, const ps_rule *earlier, ps_error *error);

/* Removes each list that no plan with minutes refers to, so that its ids go too. */
ps_status ps_store_tidy_lists(ps_store *store, ps_error *error);

#endif
