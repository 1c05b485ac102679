#include "engine/vault/payments.h"

#include <stdlib.h>

#include "base/memory.h"

bool ps_payee_is_known(ps_payee payee) {
    return ps_address_equal(payee.before, payee.after);
}

bool ps_payee_may_be(ps_payee payee, ps_address creator) {
    return ps_address_equal(payee.after, creator) ||
           (!ps_address_is_zero(creator) && ps_address_equal(payee.before, creator));
}

static void payment_codec(ps_codec *codec, ps_payment *payment) {
    bool known = ps_payee_is_known(payment->payee);
    ps_codec_u32(codec, &payment->game);
    ps_codec_bytes(codec, &payment->payee.after, sizeof(ps_address));
    ps_codec_bool(codec, &known);
    if (known)
        payment->payee.before = payment->payee.after;
    else
        ps_codec_bytes(codec, &payment->payee.before, sizeof(ps_address));
}

void ps_payments_codec(ps_codec *codec, void *payments) {
    ps_payments *record = payments;
    ps_codec_bytes(codec, &record->settlement, sizeof(ps_hash));
    PS_CODEC_ARRAY(codec, record->claims, record->claim_count);
    for (size_t i = 0; i < record->claim_count; i++)
        ps_codec_bytes(codec, &record->claims[i], sizeof(ps_hash));
    PS_CODEC_ARRAY(codec, record->items, record->count);
    for (size_t i = 0; i < record->count; i++) {
        payment_codec(codec, &record->items[i]);
        record->items[i].transaction =
            ps_codec_choice(codec, record->items[i].transaction, (unsigned)record->claim_count + 1);
    }
    PS_CODEC_ARRAY(codec, record->reverts, record->revert_count);
    for (size_t i = 0; i < record->revert_count; i++) {
        ps_codec_u32(codec, &record->reverts[i].game);
        ps_codec_bytes(codec, &record->reverts[i].creator, sizeof(ps_address));
    }
}

void ps_payments_free(ps_payments *payments) {
    free(payments->items);
    free(payments->claims);
    free(payments->reverts);
    *payments = (ps_payments){0};
}

ps_payment *ps_payments_find(const ps_payments *payments, uint32_t game) {
    return ps_search(&game, payments->items, payments->count, sizeof(ps_payment), ps_compare_u32);
}

ps_payee ps_payee_of(const ps_payments *payments, const ps_vault *vault, uint32_t game, bool is_closed) {
    const ps_payment *payment = is_closed ? ps_payments_find(payments, game) : NULL;
    const ps_game *known = ps_vault_game(vault, game);
    const ps_address nobody = {{0}}, present = known ? known->creator : nobody;
    return payment ? payment->payee : (ps_payee){is_closed ? nobody : present, present};
}

ps_hash ps_claim_hash(const ps_payments *payments, uint32_t game) {
    const ps_payment *payment = ps_payments_find(payments, game);
    return payment && payment->transaction ? payments->claims[payment->transaction - 1] : (ps_hash){{0}};
}

bool ps_payments_reverted(const ps_payments *payments, const ps_game *game) {
    for (size_t i = 0; game && i < payments->revert_count; i++)
        if (payments->reverts[i].game == game->id &&
            ps_address_equal(payments->reverts[i].creator, game->creator))
            return true;
    return false;
}
