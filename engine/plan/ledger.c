#include "engine/plan/ledger.h"

#include "engine/plan/amount.h"

void ps_ledger_init(ps_ledger *ledger) {
    mpz_inits(ledger->balance_wei, ledger->reserved_wei, ledger->promised_wei, ledger->unallocated_wei,
              ledger->free_wei, NULL);
}

void ps_ledger_free(ps_ledger *ledger) {
    mpz_clears(ledger->balance_wei, ledger->reserved_wei, ledger->promised_wei, ledger->unallocated_wei,
               ledger->free_wei, NULL);
}

static void derive(ps_ledger *ledger) {
    mpz_sub(ledger->unallocated_wei, ledger->balance_wei, ledger->reserved_wei);
    mpz_sub(ledger->free_wei, ledger->unallocated_wei, ledger->promised_wei);
}

void ps_ledger_set(ps_ledger *ledger, const ps_vault *vault, const mpz_t promised_wei) {
    mpz_set(ledger->balance_wei, vault->balance_wei);
    mpz_set(ledger->reserved_wei, vault->reserved_wei);
    mpz_set(ledger->promised_wei, promised_wei);
    derive(ledger);
}

void ps_ledger_reserve(ps_ledger *ledger, const mpz_t amount_wei) {
    mpz_add(ledger->reserved_wei, ledger->reserved_wei, amount_wei);
    derive(ledger);
}

void ps_payout_init(ps_payout *payout) {
    *payout = (ps_payout){.bps = PS_BPS_WHOLE};
    mpz_inits(payout->keep_wei, payout->max_wei, NULL);
}

void ps_payout_free(ps_payout *payout) {
    mpz_clears(payout->keep_wei, payout->max_wei, NULL);
}

void ps_payout_copy(ps_payout *copy, const ps_payout *payout) {
    mpz_set(copy->keep_wei, payout->keep_wei);
    copy->bps = payout->bps;
    copy->has_max = payout->has_max;
    mpz_set(copy->max_wei, payout->max_wei);
}

void ps_payout_codec(ps_codec *codec, void *payout) {
    ps_payout *settings = payout;
    ps_codec_mpz(codec, settings->keep_wei);
    ps_codec_u32(codec, &settings->bps);
    ps_codec_bool(codec, &settings->has_max);
    ps_codec_mpz(codec, settings->max_wei);
}

static ps_phrase max_text(const ps_payout *payout) {
    return payout->has_max ? ps_phrase_of("%s ETH", ps_eth_text(payout->max_wei).text) : ps_phrase_of("none");
}

bool ps_payout_differences(const ps_payout *frozen, const ps_payout *now, ps_buffer *out) {
    bool keep = mpz_cmp(frozen->keep_wei, now->keep_wei) != 0, bps = frozen->bps != now->bps;
    bool max =
        frozen->has_max != now->has_max || (now->has_max && mpz_cmp(frozen->max_wei, now->max_wei) != 0);
    if (out && keep)
        ps_buffer_printf(out, "; payout.keep was %s ETH and is %s ETH", ps_eth_text(frozen->keep_wei).text,
                         ps_eth_text(now->keep_wei).text);
    if (out && bps)
        ps_buffer_printf(out, "; payout.bps was %u and is %u", frozen->bps, now->bps);
    if (out && max)
        ps_buffer_printf(out, "; payout.max was %s and is %s", max_text(frozen).text, max_text(now).text);
    return keep || bps || max;
}

static void lower_to(mpz_t value, const mpz_t limit) {
    if (mpz_cmp(value, limit) > 0)
        mpz_set(value, limit);
}

void ps_payout_amount(mpz_t amount_wei, const ps_payout *payout, const mpz_t free_wei, uint32_t sharing) {
    PS_ASSERT(sharing >= 1);
    mpz_t spendable;
    mpz_init(spendable);
    if (mpz_cmp(free_wei, payout->keep_wei) > 0)
        mpz_sub(spendable, free_wei, payout->keep_wei);
    mpz_mul_ui(amount_wei, spendable, payout->bps);
    mpz_fdiv_q_ui(amount_wei, amount_wei, PS_BPS_WHOLE);
    if (payout->has_max)
        lower_to(amount_wei, payout->max_wei);
    mpz_fdiv_q_ui(spendable, spendable, sharing);
    lower_to(amount_wei, spendable);
    mpz_clear(spendable);
}
