#include "ingest/rows/values/player_id.h"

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
    return was_rounded(text)
               ? "was rounded by a spreadsheet into scientific notation. Export the column as text"
               : NULL;
}
