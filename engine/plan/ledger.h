/* What the vault holds, what is spoken for, and how much of the rest an epoch gets. */
#ifndef PS_ENGINE_PLAN_LEDGER_H
#define PS_ENGINE_PLAN_LEDGER_H

#include "engine/vault/vault.h"

typedef struct {
    mpz_t balance_wei;
    mpz_t reserved_wei;
    mpz_t promised_wei; /* Frozen plans that the chain does not show as settled. */
    mpz_t unallocated_wei;
    mpz_t free_wei; /* Negative if the vault has lost money that plans were promised. */
} ps_ledger;

void ps_ledger_init(ps_ledger *ledger);
void ps_ledger_free(ps_ledger *ledger);
void ps_ledger_set(ps_ledger *ledger, const ps_vault *vault, const mpz_t promised_wei);
/* Moves an amount from free to reserved, as a settlement does. */
void ps_ledger_reserve(ps_ledger *ledger, const mpz_t amount_wei);

/* The payout.* settings. */
typedef struct {
    mpz_t keep_wei;
    uint32_t bps;
    bool has_max;
    mpz_t max_wei;
} ps_payout;

void ps_payout_init(ps_payout *payout);
void ps_payout_free(ps_payout *payout);
void ps_payout_copy(ps_payout *copy, const ps_payout *payout);
void ps_payout_codec(ps_codec *codec, void *payout);
/* Appends "; <what>" for each setting that differs, and says whether any does. `out` may be NULL. */
bool ps_payout_differences(const ps_payout *frozen, const ps_payout *now, ps_buffer *out);

/* The amount for one of `sharing` epochs that all wait for money. */
void ps_payout_amount(mpz_t amount_wei, const ps_payout *payout, const mpz_t free_wei, uint32_t sharing);

#endif
