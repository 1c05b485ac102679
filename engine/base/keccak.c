#include "engine/base/keccak.h"

#include <endian.h>
#include <nettle/sha3.h>
#include <string.h>

enum { RATE_BYTES = 136 };

static void absorb(struct sha3_state *state, const uint8_t *block) {
    for (size_t i = 0; i < RATE_BYTES / 8; i++) {
        uint64_t lane;
        memcpy(&lane, block + 8 * i, 8);
        state->a[i] ^= le64toh(lane);
    }
    sha3_permute(state);
}

ps_hash ps_keccak(const void *data, size_t size) {
    struct sha3_state state = {{0}};
    const uint8_t *bytes = data;
    for (; size >= RATE_BYTES; size -= RATE_BYTES, bytes += RATE_BYTES)
        absorb(&state, bytes);
    /* Keccak pads with 0x01 where SHA-3 has 0x06, which is why Nettle's own sponge will not do. */
    uint8_t last[RATE_BYTES] = {0};
    if (size)
        memcpy(last, bytes, size);
    last[size] ^= 0x01;
    last[RATE_BYTES - 1] ^= 0x80;
    absorb(&state, last);
    ps_hash hash;
    for (size_t i = 0; i < sizeof hash.bytes; i++)
        hash.bytes[i] = (uint8_t)(state.a[i / 8] >> (8 * (i % 8)));
    return hash;
}

bool ps_hash_equal(ps_hash left, ps_hash right) {
    return memcmp(left.bytes, right.bytes, sizeof left.bytes) == 0;
}

ps_phrase ps_hash_text(ps_hash hash) {
    ps_buffer hex = {0};
    ps_hex_add(&hex, hash.bytes, sizeof hash.bytes);
    ps_phrase phrase = ps_phrase_of("%s", hex.data);
    ps_buffer_free(&hex);
    return phrase;
}

bool ps_hash_parse(ps_slice text, ps_hash *hash) {
    return text.size == 2 + 2 * sizeof hash->bytes && ps_slice_starts(text, "0x") &&
           ps_hex_decode(text.data + 2, sizeof hash->bytes, hash->bytes);
}
