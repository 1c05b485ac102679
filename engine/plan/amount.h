/* Amounts of ETH, and other uint256 values. No floating point. */
#ifndef PS_ENGINE_PLAN_AMOUNT_H
#define PS_ENGINE_PLAN_AMOUNT_H

#include <gmp.h>

#include "base/text.h"

enum { PS_BPS_WHOLE = 10000 };

bool ps_fits_uint256(const mpz_t value);

/* Reads "1500", "20gwei" or "1.5eth" exactly. False for a fraction of a wei, or 2^256 and above. */
bool ps_amount_parse(ps_slice text, mpz_t wei);

/* In decimal. Values of up to 512 bits fit. */
ps_phrase ps_big_text(const mpz_t value);
/* In ETH, exactly, without trailing zeros: "1.5". */
ps_phrase ps_eth_text(const mpz_t wei);
/* `part` of `whole` in basis points, rounded down; 0 of nothing. */
uint64_t ps_bps_of(const mpz_t part, const mpz_t whole);

/* `part` of `whole`, cut down to two decimals: "33.33%". */
ps_phrase ps_percent_text(const mpz_t part, const mpz_t whole);

/* floor(amount * weight / total_weight), as the contract computes it. */
void ps_share(mpz_t share_wei, const mpz_t amount_wei, const mpz_t weight, const mpz_t total_weight);

#endif
