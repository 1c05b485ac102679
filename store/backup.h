/* A copy of one snapshot of the store, which is a store itself. */
#ifndef PS_STORE_BACKUP_H
#define PS_STORE_BACKUP_H

#include "store/store.h"

/* Fills `folder`, or replaces an older copy of this store there, atomically and durably. Other processes may
 * write to `store` meanwhile. */
ps_status ps_store_back_up(ps_store *store, const char *folder, ps_error *error);

#endif
