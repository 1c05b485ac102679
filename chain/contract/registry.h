/* Reads the registry of games. */
#ifndef PS_CHAIN_CONTRACT_REGISTRY_H
#define PS_CHAIN_CONTRACT_REGISTRY_H

#include "chain/contract/reads.h"
#include "engine/vault/vault.h"

/* Fills the games of a vault that has none. `count` is gameCount(). */
ps_status ps_registry_read(ps_node *node, uint64_t block, uint32_t count, ps_vault *vault, ps_error *error);

#endif
