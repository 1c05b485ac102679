#ifndef PLAYSHARE_ENGINE_VAULT_PAYMENTS_H
#define PLAYSHARE_ENGINE_VAULT_PAYMENTS_H

/* Whom a settlement's shares went to, and by which transactions. The contract keeps neither, so this is what
 * the store saw. */

#include "base/codec.h"
#include "base/keccak.h"
#include "engine/vault/vault.h"

/* A game's creator as last seen before its share was claimed or swept, and as first seen after. */
typedef struct {
    ps_address before; /* Zero where the store never saw it. */
    ps_address after;
} ps_payee;

bool ps_payee_is_known(ps_payee payee);
bool ps_payee_may_be(ps_payee payee, ps_address creator);

typedef struct {
    uint32_t game;
    ps_payee payee;
    uint32_t transaction; /* Its place in `claims`, from 1; or 0 where this store did not send it. */
} ps_payment;

/* A claim for that creator passed its simulation, and reverted when it was mined. */
typedef struct {
    uint32_t game;
    ps_address creator;
} ps_mined_revert;

/* Starts zeroed. */
typedef struct {
    ps_hash settlement; /* Zero where this store did not send it. */
    ps_payment *items;  /* By rising game. */
    size_t count;
    ps_hash *claims;
    size_t claim_count;
    ps_mined_revert *reverts;
    size_t revert_count;
} ps_payments;

void ps_payments_codec(ps_codec *codec, void *payments);
void ps_payments_free(ps_payments *payments);
/* NULL while the game's share is open. */
ps_payment *ps_payments_find(const ps_payments *payments, uint32_t game);
/* An open share is the present creator's. */
ps_payee ps_payee_of(const ps_payments *payments, const ps_vault *vault, uint32_t game, bool is_closed);
/* Zeros where it is not known. */
ps_hash ps_claim_hash(const ps_payments *payments, uint32_t game);
bool ps_payments_reverted(const ps_payments *payments, const ps_game *game);

#endif
