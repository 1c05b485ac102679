/* The arguments of one call of settle(), and its calldata. */
#ifndef PS_ENGINE_PLAN_CALL_H
#define PS_ENGINE_PLAN_CALL_H

#include <gmp.h>

#include "base/codec.h"

typedef struct {
    uint32_t game;
    mpz_t weight;
} ps_weight;

typedef struct {
    uint32_t epoch;
    mpz_t amount_wei;
    ps_weight *weights; /* By rising game id. */
    size_t count;
} ps_call;

void ps_call_init(ps_call *call);
void ps_call_free(ps_call *call);
void ps_call_add(ps_call *call, uint32_t game, const mpz_t weight);
void ps_call_codec(ps_codec *codec, void *call);
bool ps_call_equal(const ps_call *left, const ps_call *right);
/* NULL if the game has no weight. */
const ps_weight *ps_call_find(const ps_call *call, uint32_t game);
void ps_call_total_weight(const ps_call *call, mpz_t total);

void ps_call_encode(const ps_call *call, ps_buffer *calldata);
/* Fills an initialised call. Takes only the canonical encoding, with ids of 32 bits. */
bool ps_call_decode(ps_slice calldata, ps_call *call);

/* The ABI's building blocks: a function's selector, and words of 32 bytes. */
enum { PS_SELECTOR_BYTES = 4, PS_WORD_BYTES = 32 };
void ps_add_selector(ps_buffer *out, const char *signature);
void ps_add_word(ps_buffer *out, const mpz_t value);
void ps_add_word_u64(ps_buffer *out, uint64_t value);
/* Both read the word at a byte offset. False if it is not all there, or does not fit. */
bool ps_read_word(ps_slice data, uint64_t offset, mpz_t value);
bool ps_read_word_u64(ps_slice data, uint64_t offset, uint64_t *value);

/* claimMany(epoch, games). */
void ps_claim_many_encode(uint32_t epoch, const uint32_t *games, size_t count, ps_buffer *calldata);

/* Takes only the canonical encoding. After a success, the caller frees `*games`. */
bool ps_claim_many_decode(ps_slice calldata, uint32_t *epoch, uint32_t **games, size_t *count);
void ps_harvest_encode(ps_buffer *calldata);

/* The calls that playshare has signed. */
typedef enum { PS_TX_SETTLE, PS_TX_HARVEST, PS_TX_CLAIM, PS_TX_UNKNOWN } ps_tx_kind;

ps_tx_kind ps_tx_kind_of(ps_slice calldata);
const char *ps_tx_kind_name(ps_tx_kind kind);
/* Such as "harvest()". */
const char *ps_tx_kind_signature(ps_tx_kind kind);

#endif
