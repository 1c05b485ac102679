/* Ethereum addresses. */
#ifndef PS_ENGINE_VAULT_ADDRESS_H
#define PS_ENGINE_VAULT_ADDRESS_H

#include "base/text.h"

typedef struct {
    uint8_t bytes[20];
} ps_address;

/* "0x" or "0X" and 40 digits, in any case. */
bool ps_address_parse(ps_slice text, ps_address *address);
/* Likewise, for what a person typed: mixed case must be a right EIP-55 checksum. */
bool ps_address_parse_checked(ps_slice text, ps_address *address);
/* In EIP-55 form. */
ps_phrase ps_address_text(ps_address address);
bool ps_address_equal(ps_address left, ps_address right);
bool ps_address_is_zero(ps_address address);

#endif
