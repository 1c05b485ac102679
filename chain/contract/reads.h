/* Many view calls to the contract at one block, in as few requests as the node allows: through Multicall3
 * where it exists, else in batches, else one by one. */
#ifndef PS_CHAIN_CONTRACT_READS_H
#define PS_CHAIN_CONTRACT_READS_H

#include "chain/node.h"

typedef struct {
    const char *signature;
    ps_buffer calldata;
    ps_buffer result; /* A word or more, or nothing after a revert. */
} ps_read;

/* Starts zeroed. */
typedef struct {
    ps_read *items;
    size_t count;
    bool may_revert;
} ps_reads;

/* The function takes as many of the two numbers as its signature has parameters. */
void ps_reads_add(ps_reads *reads, const char *signature, uint64_t first, uint64_t second);
ps_status ps_reads_run(ps_node *node, uint64_t block, ps_reads *reads, ps_error *error);
ps_slice ps_reads_result(const ps_reads *reads, size_t number);
/* Leaves it empty, for more. */
void ps_reads_clear(ps_reads *reads);

#endif
