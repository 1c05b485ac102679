/* Keccak-256, as Ethereum uses it. */
#ifndef PS_BASE_KECCAK_H
#define PS_BASE_KECCAK_H

#include <nettle/sha3.h>

#include "base/text.h"

typedef struct {
    uint8_t bytes[32];
} ps_hash;

enum { PS_KECCAK_BLOCK_BYTES = 136 };

ps_hash ps_keccak(const void *data, size_t size);
/* For a text in parts. The state starts zeroed, and each part but the last is a whole number of blocks. */
void ps_keccak_add(struct sha3_state *state, ps_slice part);
ps_hash ps_keccak_finish(struct sha3_state *state, ps_slice last_part);
bool ps_hash_equal(ps_hash left, ps_hash right);

static inline bool ps_hash_is_zero(ps_hash hash) {
    return ps_hash_equal(hash, (ps_hash){{0}});
}
/* "0x" and 64 digits, both ways. */
ps_phrase ps_hash_text(ps_hash hash);
bool ps_hash_parse(ps_slice text, ps_hash *hash);

#endif
