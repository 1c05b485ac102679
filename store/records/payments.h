#ifndef PLAYSHARE_STORE_RECORDS_PAYMENTS_H
#define PLAYSHARE_STORE_RECORDS_PAYMENTS_H

/* Keeps each settlement's payments in step with the chain. Changes need the lock. */

#include "engine/vault/chain_state.h"
#include "engine/vault/payments.h"
#include "store/store.h"

/* Fills zeroed payments, which stay so where there are none. */
ps_status ps_store_payments(ps_store *store, uint32_t epoch, ps_payments *payments, ps_error *error);
/* Notes the shares that have been claimed or swept between the two states. */
ps_status ps_store_note_payments(ps_store *store, const ps_chain_state *old, const ps_chain_state *chain,
                                 ps_error *error);
/* Both note a transaction of this store's, once the chain state after it is stored. `games` are those that it
 * paid. */
ps_status ps_store_note_settling(ps_store *store, uint32_t epoch, ps_hash hash, ps_error *error);
ps_status ps_store_note_claim(ps_store *store, uint32_t epoch, const uint32_t *games, size_t count,
                              ps_hash hash, ps_error *error);
ps_status ps_store_note_revert(ps_store *store, uint32_t epoch, const ps_game *game, ps_error *error);
/* The transaction with which this store settled an epoch, or zeros. */
ps_status ps_store_settling_hash(ps_store *store, uint32_t epoch, ps_hash *hash, ps_error *error);

#endif
