/* Gets a transaction signed by an endpoint or a program, and checks what comes back. */
#ifndef PS_CHAIN_SIGNING_SIGNER_H
#define PS_CHAIN_SIGNING_SIGNER_H

#include "chain/rpc/rpc.h"
#include "chain/signing/transaction.h"

typedef struct {
    ps_rpc_options rpc;  /* Used if its URL is not empty. */
    const char *command; /* Words, in which quotes keep spaces. No shell sees it. */
    uint64_t max_fee_wei;
    uint64_t max_cost_wei;
} ps_signer;

static inline bool ps_signer_is_set(const ps_signer *signer) {
    return *signer->rpc.url || *signer->command;
}

/* The highest fee for each gas that both ceilings allow. */
uint64_t ps_signer_fee_ceiling(const ps_signer *signer, uint64_t gas);

/* Signs only settle(), harvest() and claimMany(). Anything but the transaction asked for, within the
 * ceilings, is PS_REFUSED. */
ps_status ps_sign(const ps_signer *signer, const ps_transaction *transaction, ps_buffer *raw,
                  ps_error *error);

#endif
