/* What may stand as a player's id. */
#ifndef PS_INGEST_ROWS_VALUES_PLAYER_ID_H
#define PS_INGEST_ROWS_VALUES_PLAYER_ID_H

#include "base/buffer.h"
#include "engine/rule/player_list.h"

/* NULL for trimmed text that may; else why not, as the rest of a sentence that starts with the text. */
const char *ps_player_fault(ps_slice text);

/* Without white space, or characters that cannot be seen, at either end. */
ps_slice ps_player_trim(ps_slice text);

/* The ids that stand for no player in particular. Starts zeroed. */
typedef struct {
    ps_player_list players;
    bool any_wide;
    bool all_hex_is_zero; /* Each wallet and UUID among them starts with eight zero bytes. */
    bool sieve[1 << 12];  /* By ps_sieve_place. Most keys are ruled out here. */
} ps_placeholders;

static inline size_t ps_sieve_place(uint64_t key_start) {
    return key_start * 0x9E3779B97F4A7C15U >> 52;
}

/* From ids with commas between them. */
void ps_placeholders_parse(ps_placeholders *placeholders, ps_slice list);

bool ps_is_placeholder(const ps_placeholders *placeholders, ps_slice text);

#endif
