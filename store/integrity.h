/* Reads a whole store, and holds its records against each other. */
#ifndef PS_STORE_INTEGRITY_H
#define PS_STORE_INTEGRITY_H

#include "store/records/chain_state.h"

typedef struct {
    size_t records;
    size_t blocks;
    size_t plans;
    size_t recounted_plans; /* Those whose minutes are still there. */
} ps_checked;

/* Checks every checksum and block, and that each plan adds up, matches its call, and follows from its
 * minutes. */
ps_status ps_store_check(ps_store *store, ps_checked *checked, ps_error *error);
/* Fails if the plans promise more than the vault has, or if the last sync could not account for `reserved`.
 */
ps_status ps_store_check_ledger(ps_store *store, const ps_chain_state *chain, ps_error *error);

#endif
