/* Reads the whole of the contract's state, as of one block. */
#ifndef PS_CHAIN_SYNC_H
#define PS_CHAIN_SYNC_H

#include "chain/contract/history.h"

/* `chain` comes in as the store has it, and leaves as the chain does. After a failure it must not be used. */
ps_status ps_sync(ps_node *node, int64_t genesis, const ps_hints *hints, ps_chain_state *chain,
                  ps_error *error);

#endif
