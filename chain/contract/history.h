/* Finds the contract's settlements, with their weights and claims. There are no events to go by, so this asks
 * for each epoch and game, the likely ones first, and stops once the sums are accounted for. */
#ifndef PS_CHAIN_CONTRACT_HISTORY_H
#define PS_CHAIN_CONTRACT_HISTORY_H

#include "chain/contract/reads.h"
#include "engine/vault/chain_state.h"

/* What the store has of its own, which tells where to look. */
typedef struct {
    const uint32_t *epochs;
    size_t epoch_count;
    const ps_call *plans; /* By rising epoch. */
    size_t plan_count;
    bool full; /* Ask for every epoch since the genesis. */
} ps_hints;

/* Brings the chain state's settlements up to its vault's block. What they hold must be true of an earlier
 * block of the same chain; after a failure it still is, so that another try can go on from there. */
ps_status ps_history_read(ps_node *node, ps_chain_state *chain, uint32_t current_epoch, const ps_hints *hints,
                          ps_error *error);

#endif
