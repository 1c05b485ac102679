/* Transactions: what is asked of a signer, and what its answer really says. */
#ifndef PS_CHAIN_SIGNING_TRANSACTION_H
#define PS_CHAIN_SIGNING_TRANSACTION_H

#include "base/json.h"
#include "engine/vault/address.h"

/* It never carries a value. */
typedef struct {
    uint64_t chain_id;
    uint64_t nonce;
    uint64_t gas;
    uint64_t max_fee_wei; /* For each gas, as the tip is. */
    uint64_t tip_wei;
    ps_address sender;
    ps_address target;
    ps_slice data;
} ps_transaction;

/* The argument of eth_signTransaction. */
json_t *ps_transaction_json(const ps_transaction *transaction);

/* Reads a signed EIP-1559 or EIP-155 transaction, and recovers its sender. The data borrows from `raw`.
 * Returns NULL, or why it is not acceptable. */
const char *ps_transaction_decode(ps_slice raw, ps_transaction *transaction);
/* NULL, or the field in which a signer departed from what was asked. It may choose the fees, and give more
 * gas. */
const char *ps_transaction_mismatch(const ps_transaction *asked, const ps_transaction *got);

#endif
