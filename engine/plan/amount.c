#include "engine/plan/amount.h"

#include <string.h>

#include "base/memory.h"

enum { ETH_DECIMALS = 18 };

bool ps_fits_uint256(const mpz_t value) {
    return mpz_sgn(value) >= 0 && mpz_sizeinbase(value, 2) <= 256;
}

static int unit_decimals(ps_slice unit) {
    static const struct {
        const char *name;
        int decimals;
    } units[] = {{"", 0}, {"wei", 0}, {"gwei", 9}, {"eth", ETH_DECIMALS}, {"ether", ETH_DECIMALS}};
    for (size_t i = 0; i < PS_COUNT(units); i++)
        if (ps_slice_is_any_case(unit, units[i].name))
            return units[i].decimals;
    return -1;
}

bool ps_amount_parse(ps_slice text, mpz_t wei) {
    size_t at = 0, digits = 0, decimals = 0;
    bool after_point = false;
    text = ps_trim(text);
    mpz_set_ui(wei, 0);
    for (; at < text.size; at++) {
        if (text.data[at] == '.' && !after_point) {
            after_point = true;
            continue;
        }
        if (!ps_is_digit(text.data[at]))
            break;
        mpz_mul_ui(wei, wei, 10);
        mpz_add_ui(wei, wei, (unsigned long)(text.data[at] - '0'));
        digits++;
        decimals += after_point;
    }
    int scale = unit_decimals(ps_trim(ps_slice_from(text, at)));
    /* "1.000" without a unit could mean one wei, a thousand wei or one ETH. */
    if (digits == 0 || scale < 0 || (scale == 0 && after_point))
        return false;
    for (int i = 0; i < scale; i++)
        mpz_mul_ui(wei, wei, 10);
    for (; decimals > 0; decimals--)
        if (mpz_tdiv_q_ui(wei, wei, 10) != 0)
            return false;
    return ps_fits_uint256(wei);
}

ps_phrase ps_big_text(const mpz_t value) {
    ps_phrase phrase;
    PS_ASSERT(mpz_sizeinbase(value, 10) + 2 <= sizeof phrase.text);
    mpz_get_str(phrase.text, 10, value);
    return phrase;
}

ps_phrase ps_eth_text(const mpz_t wei) {
    mpz_t whole;
    mpz_init(whole);
    unsigned long fraction = mpz_tdiv_q_ui(whole, wei, 1000000000000000000UL);
    mpz_abs(whole, whole);
    ps_phrase phrase =
        ps_phrase_of("%s%s.%018lu", mpz_sgn(wei) < 0 ? "-" : "", ps_big_text(whole).text, fraction);
    mpz_clear(whole);
    size_t size = strlen(phrase.text);
    while (phrase.text[size - 1] == '0')
        size--;
    phrase.text[size - (phrase.text[size - 1] == '.')] = '\0';
    return phrase;
}

uint64_t ps_bps_of(const mpz_t part, const mpz_t whole) {
    mpz_t bps;
    mpz_init(bps);
    if (mpz_sgn(whole) > 0) {
        mpz_mul_ui(bps, part, PS_BPS_WHOLE);
        mpz_fdiv_q(bps, bps, whole);
    }
    unsigned long value = mpz_get_ui(bps);
    mpz_clear(bps);
    return value;
}

ps_phrase ps_percent_text(const mpz_t part, const mpz_t whole) {
    const unsigned long value = ps_bps_of(part, whole);
    return ps_phrase_of("%lu.%02lu%%", value / 100, value % 100);
}

void ps_share(mpz_t share_wei, const mpz_t amount_wei, const mpz_t weight, const mpz_t total_weight) {
    PS_ASSERT(mpz_sgn(total_weight) > 0);
    mpz_mul(share_wei, amount_wei, weight);
    mpz_fdiv_q(share_wei, share_wei, total_weight);
}
