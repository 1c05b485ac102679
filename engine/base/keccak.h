/* Keccak-256, as Ethereum uses it. */
#ifndef PS_ENGINE_BASE_KECCAK_H
#define PS_ENGINE_BASE_KECCAK_H

#include "engine/base/text.h"

typedef struct {
    uint8_t bytes[32];
} ps_hash;

ps_hash ps_keccak(const void *data, size_t size);
bool ps_hash_equal(ps_hash left, ps_hash right);
/* "0x" and 64 digits, both ways. */
ps_phrase ps_hash_text(ps_hash hash);
bool ps_hash_parse(ps_slice text, ps_hash *hash);

#endif
