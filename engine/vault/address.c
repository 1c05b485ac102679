#include "engine/vault/address.h"

#include <string.h>

#include "base/keccak.h"

enum { DIGITS = 40 };

bool ps_address_parse(ps_slice text, ps_address *address) {
    return text.size == 2 + DIGITS && text.data[0] == '0' && (text.data[1] | 0x20) == 'x' &&
           ps_hex_decode(text.data + 2, sizeof address->bytes, address->bytes);
}

bool ps_address_parse_checked(ps_slice text, ps_address *address) {
    if (!ps_address_parse(text, address))
        return false;
    bool lower = false, upper = false;
    for (size_t i = 2; i < text.size; i++) {
        lower |= text.data[i] >= 'a';
        upper |= text.data[i] >= 'A' && text.data[i] <= 'F';
    }
    return !(lower && upper) || ps_slice_ends(text, ps_address_text(*address).text + 2);
}

ps_phrase ps_address_text(ps_address address) {
    ps_phrase phrase = {"0x"};
    char *digits = phrase.text + 2;
    for (size_t i = 0; i < DIGITS; i++)
        digits[i] = "0123456789abcdef"[address.bytes[i / 2] >> (i % 2 ? 0 : 4) & 15];
    ps_hash hash = ps_keccak(digits, DIGITS);
    for (size_t i = 0; i < DIGITS; i++)
        if (digits[i] >= 'a' && hash.bytes[i / 2] & (i % 2 ? 0x08 : 0x80))
            digits[i] = (char)(digits[i] - 'a' + 'A');
    return phrase;
}

bool ps_address_equal(ps_address left, ps_address right) {
    return memcmp(left.bytes, right.bytes, sizeof left.bytes) == 0;
}

bool ps_address_is_zero(ps_address address) {
    return ps_address_equal(address, (ps_address){{0}});
}
