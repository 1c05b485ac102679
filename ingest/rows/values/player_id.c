#include "ingest/rows/values/player_id.h"

#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "engine/minutes/player.h"

/* 2.30002E+16: many ids round to one such text, and would be taken for one player. */
static bool was_rounded(ps_slice text) {
    size_t at = ps_count_digits(text, 0);
    if (at != 1 || text.size < 5)
        return false;
    if (text.data[at] == '.' || text.data[at] == ',')
        at += 1 + ps_count_digits(text, at + 1);
    size_t exponent_digits = ps_count_digits(text, at + 2);
    return (exponent_digits == 2 || exponent_digits == 3) && at + 2 + exponent_digits == text.size &&
           (text.data[at] | 0x20) == 'e' && text.data[at + 1] == '+';
}

const char *ps_player_fault(ps_slice text) {
    if (text.size > PS_PLAYER_MAX_BYTES)
        return "is longer than the limit of 1,000 bytes";
    uint8_t any_control = 0;
#pragma omp simd reduction(| : any_control)
    for (size_t i = 0; i < text.size; i++)
        any_control |= ((uint8_t)text.data[i] < ' ') | (text.data[i] == '\x7F');
    if (any_control)
        return "has a control character, so no list could name it";
    return was_rounded(text)
               ? "was rounded by a spreadsheet into scientific notation. Export the column as text"
               : NULL;
}

static bool is_invisible(ps_slice text, size_t *size) {
    uint32_t code = 0;
    *size = ps_utf8_next(text, &code);
    return *size > 1 &&
           (code == 0xAD || (code >= 0x200B && code <= 0x200F) || (code >= 0x202A && code <= 0x202E) ||
            (code >= 0x2060 && code <= 0x2069) || code == 0xFEFF);
}

ps_slice ps_player_trim(ps_slice text) {
    for (size_t before = SIZE_MAX, size; text.size > 0 && text.size < before && !ps_has_plain_ends(text);) {
        before = text.size;
        text = ps_trim(text);
        if (text.size > 1 && is_invisible(text, &size))
            text = ps_slice_from(text, size);
        for (size_t back = 2; back <= 3 && back <= text.size; back++)
            if (is_invisible(ps_slice_from(text, text.size - back), &size) && size == back)
                text.size -= back;
    }
    return text;
}

void ps_placeholders_parse(ps_placeholders *placeholders, ps_slice list) {
    placeholders->all_hex_is_zero = true;
    for (ps_slice id; ps_slice_split(&list, ',', &id);) {
        uint8_t decoded[PS_WALLET_BYTES];
        uint64_t start = 0;
        id = ps_trim(id);
        if (id.size == 0 || id.size > PS_PLAYER_MAX_BYTES)
            continue;
        const ps_player player = ps_player_from_text(id, decoded);
        memcpy(&start, player.bytes, PS_MIN(sizeof start, ps_tag_bytes(player.tag)));
        ps_player_list_add(&placeholders->players, player);
        placeholders->sieve[ps_sieve_place(start)] = true;
        placeholders->any_wide |= ps_tag_bytes(player.tag) > PS_WALLET_BYTES;
        placeholders->all_hex_is_zero &= player.tag > PS_TAG_UUID || start == 0;
    }
}

bool ps_is_placeholder(const ps_placeholders *placeholders, ps_slice text) {
    uint8_t decoded[PS_WALLET_BYTES];
    return text.size > 0 && text.size <= PS_PLAYER_MAX_BYTES &&
           ps_player_list_has(&placeholders->players, ps_player_from_text(text, decoded));
}
