/* An approval as EIP-712 typed data, which any wallet can sign. */
#ifndef PS_CHAIN_SIGNING_APPROVAL_H
#define PS_CHAIN_SIGNING_APPROVAL_H

#include "base/json.h"
#include "base/keccak.h"
#include "engine/vault/address.h"

typedef struct {
    uint64_t chain_id;
    ps_address contract;
    uint32_t epoch;
    ps_hash calldata_hash;
    int64_t deadline;
    bool has_rule_hash; /* Only an approval that overrides something has one, so that no other can stand in
                           for it. */
    ps_hash rule_hash;
} ps_approval_terms;

json_t *ps_approval_typed_data(const ps_approval_terms *terms);
ps_hash ps_approval_digest(const ps_approval_terms *terms);

#endif
