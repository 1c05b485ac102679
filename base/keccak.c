#include "base/keccak.h"

#include <endian.h>
#include <string.h>

#include "base/error.h"

void ps_keccak_add(struct sha3_state *state, ps_slice part) {
    PS_ASSERT(part.size % PS_KECCAK_BLOCK_BYTES == 0);
    for (size_t at = 0; at < part.size; at += PS_KECCAK_BLOCK_BYTES) {
        for (size_t i = 0; i < PS_KECCAK_BLOCK_BYTES / 8; i++) {
            uint64_t lane;
            memcpy(&lane, part.data + at + 8 * i, 8);
            state->a[i] ^= le64toh(lane);
        }
        sha3_permute(state);
    }
}

ps_hash ps_keccak_finish(struct sha3_state *state, ps_slice last_part) {
    const size_t rest = last_part.size % PS_KECCAK_BLOCK_BYTES, whole = last_part.size - rest;
    ps_keccak_add(state, (ps_slice){last_part.data, whole});
    /* Keccak pads with 0x01 where SHA-3 has 0x06, which is why Nettle's own sponge will not do. */
    uint8_t last[PS_KECCAK_BLOCK_BYTES] = {0};
    if (rest)
        memcpy(last, last_part.data + whole, rest);
    last[rest] ^= 0x01;
    last[sizeof last - 1] ^= 0x80;
    ps_keccak_add(state, (ps_slice){(const char *)last, sizeof last});
    ps_hash hash;
    for (size_t i = 0; i < sizeof hash.bytes; i++)
        hash.bytes[i] = (uint8_t)(state->a[i / 8] >> (8 * (i % 8)));
    return hash;
}

ps_hash ps_keccak(const void *data, size_t size) {
    return ps_keccak_finish(&(struct sha3_state){{0}}, (ps_slice){data, size});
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
