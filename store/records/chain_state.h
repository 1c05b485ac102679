/* The chain's chain state, each epoch's status and the ledger, as the store has them. */
#ifndef PS_STORE_RECORDS_CHAIN_STATE_H
#define PS_STORE_RECORDS_CHAIN_STATE_H

#include "engine/vault/epoch_status.h"
#include "store/records/plans.h"

/* Replaces an initialised chain state with the stored one. */
ps_status ps_store_chain_state(ps_store *store, ps_chain_state *chain, ps_error *error);
/* Brings a chain state up to the store's snapshot. One from the store is read again, and so is one from a
 * node that another process has overtaken. Otherwise a chain state that the store does not accept is refused.
 */
ps_status ps_store_align_chain_state(ps_store *store, ps_chain_state *chain, ps_error *error);
/* Needs the lock, and an aligned chain state. */
void ps_store_set_chain_state(ps_store *store, const ps_chain_state *chain);

/* Replaces an initialised status. */
ps_status ps_store_epoch_status(ps_store *store, const ps_chain_state *chain, uint32_t epoch,
                                ps_epoch_status *epoch_status, ps_error *error);

/* The epochs that the store or the vault knows of, rising. The caller frees the list. */
uint32_t *ps_store_known_epochs(const ps_store *store, const ps_vault *vault, size_t *count);
/* Sets an initialised ledger. */
ps_status ps_store_ledger(ps_store *store, const ps_vault *vault, ps_ledger *ledger, ps_error *error);

#endif
