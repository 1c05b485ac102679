#include "engine/minutes/player.h"

#include <string.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/memory.h"
#include "base/text.h"

static const size_t uuid_group_bytes[] = {4, 2, 2, 2, 6};

static bool decode_uuid(const char *text, uint8_t *bytes) {
    for (size_t group = 0; group < PS_COUNT(uuid_group_bytes); group++) {
        size_t size = uuid_group_bytes[group];
        if ((group > 0 && *text++ != '-') || !ps_hex_decode(text, size, bytes))
            return false;
        text += 2 * size;
        bytes += size;
    }
    return true;
}

ps_player ps_player_from_text(ps_slice text, uint8_t decoded[PS_WALLET_BYTES]) {
    PS_ASSERT(text.size >= 1 && text.size <= PS_PLAYER_MAX_BYTES);
    const char *wallet = text.size == PS_WALLET_TEXT_BYTES ||
                                 (text.size == PS_COPIED_WALLET_TEXT_BYTES && ps_slice_starts(text, "\\\\"))
                             ? text.data + text.size - PS_WALLET_TEXT_BYTES
                             : NULL;
    if (wallet && (wallet[0] == '0' || wallet[0] == '\\') && (wallet[1] | 0x20) == 'x' &&
        ps_hex_decode(wallet + 2, PS_WALLET_BYTES, decoded))
        return (ps_player){PS_TAG_WALLET, decoded};
    if (text.size == PS_UUID_TEXT_BYTES && decode_uuid(text.data, decoded))
        return (ps_player){PS_TAG_UUID, decoded};
    return (ps_player){(uint32_t)text.size + 1, (const uint8_t *)text.data};
}

void ps_player_add_text(ps_buffer *out, ps_player player) {
    if (player.tag == PS_TAG_WALLET) {
        ps_hex_add(out, player.bytes, PS_WALLET_BYTES);
    } else if (player.tag == PS_TAG_UUID) {
        for (size_t i = 0; i < PS_UUID_BYTES; i++)
            ps_buffer_printf(out, "%s%02x", i >= 4 && i <= 10 && i % 2 == 0 ? "-" : "", player.bytes[i]);
    } else {
        ps_buffer_add(out, player.bytes, ps_tag_bytes(player.tag));
    }
}

uint64_t ps_player_hash(ps_player player, uint64_t seed) {
    size_t size = ps_tag_bytes(player.tag);
    if (size >= PS_WALLET_BYTES)
        return XXH3_64bits_withSeed(player.bytes, size, seed);
    uint8_t padded[PS_WALLET_BYTES] = {0};
    memcpy(padded, player.bytes, size);
    return XXH3_64bits_withSeed(padded, sizeof padded, seed);
}

int ps_player_compare(ps_player left, ps_player right) {
    if (left.tag != right.tag)
        return PS_ORDER(left.tag, right.tag);
    return memcmp(left.bytes, right.bytes, ps_tag_bytes(left.tag));
}
