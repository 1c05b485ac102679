/* What is known of the chain: the vault, and the figures of its settlements where a node has given them. */
#ifndef PS_ENGINE_VAULT_CHAIN_STATE_H
#define PS_ENGINE_VAULT_CHAIN_STATE_H

#include "base/keccak.h"
#include "engine/plan/call.h"
#include "engine/vault/vault.h"

enum { PS_SWEEP_SECONDS = 90 * 86400 };

typedef struct {
    ps_call call;  /* Starts with the epoch, by which settlements are sorted. */
    bool *claimed; /* One for each weight. */
    int64_t settled_at;
    int64_t swept_at;       /* 0 until it is swept. */
    uint64_t seen_block;    /* Of the sync that found it. */
    uint64_t changed_block; /* Of the last sync that found a new claim, or the sweep. */
    bool final;
} ps_settlement;

/* The last sync. Its block is 0 where there was none. */
typedef struct {
    uint64_t block;
    ps_hash block_hash;
    uint64_t finalized_block;
    mpz_t owed_wei; /* The unclaimed shares and the dust of all unswept settlements. It should equal
                       `reserved`. */
    mpz_t reserved_wei;
} ps_sync_point;

typedef enum { PS_FROM_NOWHERE, PS_FROM_STORE, PS_FROM_FILE, PS_FROM_NODE } ps_state_origin;

typedef struct {
    ps_state_origin origin;
    ps_vault vault;
    ps_sync_point point;
    ps_settlement *settlements;
    size_t settlement_count;
} ps_chain_state;

void ps_chain_state_init(ps_chain_state *chain);
void ps_chain_state_free(ps_chain_state *chain);
/* Appends an empty one. Sort afterwards, unless epochs come in order. */
ps_settlement *ps_chain_state_add_settlement(ps_chain_state *chain, uint32_t epoch);
void ps_chain_state_remove_settlement(ps_chain_state *chain, ps_settlement *settlement);
void ps_chain_state_sort(ps_chain_state *chain);
/* NULL where no figures are known, or the vault does not show the epoch as settled. */
const ps_settlement *ps_chain_state_settlement(const ps_chain_state *chain, uint32_t epoch);
void ps_chain_state_owed(const ps_chain_state *chain, mpz_t owed_wei);

void ps_settlement_codec(ps_codec *codec, void *settlement);
void ps_sync_point_codec(ps_codec *codec, void *point);
/* The shares that nobody has claimed, and the dust. 0 for both once it is swept. */
void ps_settlement_remainder(const ps_settlement *settlement, mpz_t unclaimed_wei, mpz_t dust_wei);

#endif
