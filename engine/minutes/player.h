/* A player's identity. Wallets and UUIDs are kept as their bytes, which also drops their letter case. */
#ifndef PS_ENGINE_MINUTES_PLAYER_H
#define PS_ENGINE_MINUTES_PLAYER_H

#include "base/buffer.h"

enum {
    PS_TAG_WALLET = 0,
    PS_TAG_UUID = 1, /* A higher tag is text, of one byte less than the tag. */
    PS_WALLET_BYTES = 20,
    PS_UUID_BYTES = 16,
    PS_PLAYER_MAX_BYTES = 1000,
    PS_TAG_LIMIT = PS_PLAYER_MAX_BYTES + 2,
    PS_PARTITIONS = 256
};

/* Borrows its bytes. */
typedef struct {
    uint32_t tag;
    const uint8_t *bytes;
} ps_player;

static inline size_t ps_tag_bytes(uint32_t tag) {
    return tag == PS_TAG_WALLET ? PS_WALLET_BYTES : tag == PS_TAG_UUID ? PS_UUID_BYTES : tag - 1;
}

/* All of a player's games share a partition, as the rule's budget needs. */
static inline uint32_t ps_partition_of(uint64_t player_hash) {
    return (uint32_t)(player_hash >> 56);
}

/* As text. Postgres prints bytes after \x, and its COPY doubles the backslash. */
enum { PS_UUID_TEXT_BYTES = 36, PS_WALLET_TEXT_BYTES = 42, PS_COPIED_WALLET_TEXT_BYTES = 43 };

/* Whether text of this size could be a wallet or a UUID. */
static inline bool ps_is_hex_id_size(size_t size) {
    return size == PS_UUID_TEXT_BYTES || size == PS_WALLET_TEXT_BYTES || size == PS_COPIED_WALLET_TEXT_BYTES;
}

/* `text` is trimmed, and has 1 to PS_PLAYER_MAX_BYTES bytes. The player borrows it, or `decoded`. */
ps_player ps_player_from_text(ps_slice text, uint8_t decoded[PS_WALLET_BYTES]);
/* Appends the text that names the player; wallets and UUIDs in lower case. */
void ps_player_add_text(ps_buffer *out, ps_player player);
/* XXH3 of the bytes, padded with zeros to a wallet's length. Part of the store's format. */
uint64_t ps_player_hash(ps_player player, uint64_t seed);
int ps_player_compare(ps_player left, ps_player right);

#endif
