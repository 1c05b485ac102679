/* The contract on one node: single questions, and simulation. */
#ifndef PS_CHAIN_NODE_H
#define PS_CHAIN_NODE_H

#include "base/keccak.h"
#include "chain/contract/abi.h"
#include "chain/rpc/rpc.h"
#include "engine/cause.h"
#include "engine/vault/address.h"

typedef struct {
    ps_rpc *rpc;
    ps_abi abi;
    uint64_t chain_id;
    ps_address contract;
    ps_address multicall;
    bool has_multicall;
    bool checked; /* The chain's id and the contract's code. */
    size_t multicall_size;
} ps_node;

typedef struct {
    uint64_t number;
    int64_t timestamp;
    ps_hash hash;
    uint64_t base_fee_wei;
} ps_block_header;

/* "0x1f", as a block's tag or a quantity. */
ps_phrase ps_quantity_text(uint64_t number);
/* {"to": ..., "data": ...}. */
json_t *ps_call_object(ps_address to, ps_slice data);

/* These take over `params`. The caller releases `*result`. */
ps_status ps_node_ask(ps_node *node, const char *method, json_t *params, ps_rpc_want want, json_t **result,
                      ps_error *error);
ps_status ps_node_quantity(ps_node *node, const char *method, json_t *params, uint64_t *number,
                           ps_error *error);

/* Refuses a node of another chain, or one without code at the contract's address. Looks for Multicall3. */
ps_status ps_node_check(ps_node *node, ps_error *error);
/* A block that the node does not have gives zeros if it is `optional`. */
ps_status ps_node_block(ps_node *node, const char *tag, bool optional, ps_block_header *header,
                        ps_error *error);
ps_status ps_node_sent_count(ps_node *node, ps_address sender, const char *tag, uint64_t *count,
                             ps_error *error);
ps_status ps_node_balance(ps_node *node, ps_address address, const char *tag, mpz_t balance_wei,
                          ps_error *error);

/* The contract's operator(), which the ABI must have. */
ps_status ps_node_operator(ps_node *node, ps_address *address, ps_error *error);

/* Runs the calldata from that address without sending it. A revert is PS_REFUSED, for PS_CAUSE_REVERT. */
ps_status ps_node_simulate(ps_node *node, ps_address sender, ps_slice calldata, uint64_t *gas,
                           ps_error *error);

/* Simulates a call that may use `most_gas`, besides its L1 data. `*gas` gets the estimate, or 0 where the
 * call fails within that. */
ps_status ps_node_try(ps_node *node, ps_address sender, ps_slice calldata, uint64_t most_gas, uint64_t *gas,
                      ps_error *error);

typedef enum {
    PS_BROADCAST_TAKEN,
    PS_BROADCAST_NO_FUNDS,
    PS_BROADCAST_KNOWN,       /* It waits in the node's mempool. */
    PS_BROADCAST_UNDERPRICED, /* An earlier attempt does, and this one does not outbid it. */
    PS_BROADCAST_OTHER
} ps_broadcast_answer;

typedef struct {
    ps_broadcast_answer answer;
    ps_phrase complaint; /* The node's own words, unless it took the transaction. */
} ps_broadcast;

/* Sends signed bytes once. A complaint proves nothing: the transaction may be mined all the same. */
ps_broadcast ps_node_broadcast(ps_node *node, ps_slice raw);

#endif
