/* The single steps of sending. Each leaves the store so that a run may be killed after it. */
#ifndef PS_WORKFLOW_OUTBOX_PENDING_TX_H
#define PS_WORKFLOW_OUTBOX_PENDING_TX_H

#include "chain/node.h"
#include "chain/signing/signer.h"
#include "engine/vault/epoch_status.h"
#include "workflow/outbox/next_step.h"
#include "workflow/session.h"

typedef struct {
    ps_session *session;
    ps_chain_state *chain;
    ps_signer signer;
    uint32_t epoch; /* PS_NO_EPOCH for an errand. */
    ps_epoch_status epoch_status;
} ps_pending_tx;

/* What is added to a gas estimate, which has a part for L1 data that varies. */
enum { PS_GAS_MARGIN_PERCENT = 30 };

/* Signs the calldata with the transaction's nonce, or a new one if it has none, and stores it durably. If the
 * ceiling leaves no room for the fee that `pricing` needs, it is PS_LATER. */
ps_status ps_pending_tx_sign(ps_pending_tx *tx, ps_slice calldata, uint64_t gas, ps_pricing pricing,
                             ps_error *error);
/* Broadcasts the last attempt. */
ps_broadcast ps_pending_tx_broadcast(ps_pending_tx *tx);
ps_status ps_pending_tx_find_receipt(ps_pending_tx *tx, ps_receipt *receipt, ps_error *error);
/* Whether the nonce is spent as of the chain state's block. */
ps_status ps_pending_tx_is_spent(ps_pending_tx *tx, bool *spent, ps_error *error);
/* Stores what became of the attempts, and drops them unless the settlement was mined. */
ps_status ps_pending_tx_land(ps_pending_tx *tx, ps_tx_fate fate, const ps_receipt *receipt,
                             const char *detail, ps_error *error);

/* Decodes it. There must be one. */
ps_transaction ps_last_attempt(const ps_epoch_record *record);

/* Whether the attempts are a former operator's, and can settle nothing any more. */
ps_status ps_pending_tx_is_retired(ps_pending_tx *tx, bool *retired, ps_error *error);

#endif
