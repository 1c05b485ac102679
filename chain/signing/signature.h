/* Who made a signature. playshare only ever checks signatures: it holds no key. */
#ifndef PS_CHAIN_SIGNING_SIGNATURE_H
#define PS_CHAIN_SIGNING_SIGNATURE_H

#include "base/keccak.h"
#include "engine/vault/address.h"
#include "engine/vault/epoch_record.h"

/* `signature` is r, s, and then v as 0, 1, 27 or 28. */
bool ps_recover_signer(ps_hash digest, const uint8_t signature[PS_SIGNATURE_BYTES], ps_address *signer);

#endif
