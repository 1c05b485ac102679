#include "chain/signing/signature.h"

#include <secp256k1_preallocated.h>
#include <secp256k1_recovery.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

bool ps_recover_signer(ps_hash digest, const uint8_t signature[PS_SIGNATURE_BYTES], ps_address *signer) {
    /* The library would abort if its own allocation failed. */
    void *room = ps_alloc(1, secp256k1_context_preallocated_size(SECP256K1_CONTEXT_VERIFY));
    secp256k1_context *context = secp256k1_context_preallocated_create(room, SECP256K1_CONTEXT_VERIFY);
    secp256k1_ecdsa_recoverable_signature parsed;
    secp256k1_pubkey key;
    uint8_t point[65];
    size_t size = sizeof point;
    int parity = signature[64] >= 27 ? signature[64] - 27 : signature[64];
    bool valid = parity <= 1 &&
                 secp256k1_ecdsa_recoverable_signature_parse_compact(context, &parsed, signature, parity) &&
                 secp256k1_ecdsa_recover(context, &key, &parsed, digest.bytes) &&
                 secp256k1_ec_pubkey_serialize(context, point, &size, &key, SECP256K1_EC_UNCOMPRESSED);
    secp256k1_context_preallocated_destroy(context);
    free(room);
    if (valid) {
        ps_hash hash = ps_keccak(point + 1, size - 1);
        memcpy(signer->bytes, hash.bytes + sizeof hash.bytes - sizeof signer->bytes, sizeof signer->bytes);
    }
    return valid;
}
