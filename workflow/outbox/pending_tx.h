/* The single steps of sending: each leaves the store so that a run may be killed after it. */
#ifndef PS_WORKFLOW_OUTBOX_PENDING_TX_H
#define PS_WORKFLOW_OUTBOX_PENDING_TX_H

#include "chain/signing/signer.h"
#include "cli/run.h"
#include "engine/vault/epoch_status.h"

typedef struct {
    ps_run_state *run;
    ps_chain_state *chain;
    ps_signer signer;
    uint32_t epoch; /* PS_NO_EPOCH for a harvest of its own. */
    ps_epoch_status epoch_status;
} ps_pending_tx;

typedef struct {
    bool found;
    bool succeeded;
    bool was_settle;
    uint64_t block;
    ps_hash hash;
} ps_receipt;

/* Signs the calldata with the transaction's nonce, or a new one if it has none, and stores it durably. With
 * fees above the last attempt's; if the ceiling leaves no room for that, or for the base fee, it is PS_LATER.
 */
ps_status ps_pending_tx_sign(ps_pending_tx *tx, ps_slice calldata, uint64_t gas, ps_error *error);
/* Broadcasts the last attempt. `complaint` gets what the node had against it, which proves nothing. */
void ps_pending_tx_broadcast(ps_pending_tx *tx, ps_phrase *complaint);
ps_status ps_pending_tx_find_receipt(ps_pending_tx *tx, ps_receipt *receipt, ps_error *error);
/* Whether the nonce is spent as of the chain state's block. */
ps_status ps_pending_tx_is_spent(ps_pending_tx *tx, bool *spent, ps_error *error);
/* Stores where the settlement was mined, or with a `block` of 0 that none of the attempts can be any more. */
ps_status ps_pending_tx_land(ps_pending_tx *tx, uint64_t block, const char *event, const char *detail,
                             ps_error *error);

/* The last attempt, decoded. */
ps_transaction ps_pending_tx_last(const ps_pending_tx *tx);
bool ps_is_settle(ps_slice calldata);

#endif
