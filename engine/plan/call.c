#include "engine/plan/call.h"

#include <stdlib.h>
#include <string.h>

#include "base/keccak.h"
#include "base/memory.h"
#include "engine/plan/amount.h"

static const char settle_signature[] = "settle(uint256,uint256[],uint256[],uint256)";

void ps_call_init(ps_call *call) {
    *call = (ps_call){0};
    mpz_init(call->amount_wei);
}

void ps_call_free(ps_call *call) {
    for (size_t i = 0; i < call->count; i++)
        mpz_clear(call->weights[i].weight);
    free(call->weights);
    mpz_clear(call->amount_wei);
}

void ps_call_add(ps_call *call, uint32_t game, const mpz_t weight) {
    ps_weight *added = PS_APPEND(call->weights, call->count);
    added->game = game;
    mpz_init_set(added->weight, weight);
}

void ps_call_codec(ps_codec *codec, void *call) {
    ps_call *arguments = call;
    ps_codec_u32(codec, &arguments->epoch);
    ps_codec_mpz(codec, arguments->amount_wei);
    PS_CODEC_ARRAY(codec, arguments->weights, arguments->count);
    for (size_t i = 0; i < arguments->count; i++) {
        if (!codec->out)
            mpz_init(arguments->weights[i].weight);
        ps_codec_u32(codec, &arguments->weights[i].game);
        ps_codec_mpz(codec, arguments->weights[i].weight);
    }
}

bool ps_call_equal(const ps_call *left, const ps_call *right) {
    bool equal = left->epoch == right->epoch && left->count == right->count &&
                 mpz_cmp(left->amount_wei, right->amount_wei) == 0;
    for (size_t i = 0; equal && i < left->count; i++)
        equal = left->weights[i].game == right->weights[i].game &&
                mpz_cmp(left->weights[i].weight, right->weights[i].weight) == 0;
    return equal;
}

const ps_weight *ps_call_find(const ps_call *call, uint32_t game) {
    return ps_search(&game, call->weights, call->count, sizeof(ps_weight), ps_compare_u32);
}

void ps_call_total_weight(const ps_call *call, mpz_t total) {
    mpz_set_ui(total, 0);
    for (size_t i = 0; i < call->count; i++)
        mpz_add(total, total, call->weights[i].weight);
}

void ps_add_selector(ps_buffer *out, const char *signature) {
    ps_hash hash = ps_keccak(signature, strlen(signature));
    ps_buffer_add(out, hash.bytes, PS_SELECTOR_BYTES);
}

void ps_add_word(ps_buffer *out, const mpz_t value) {
    PS_ASSERT(ps_fits_uint256(value));
    uint8_t word[PS_WORD_BYTES] = {0};
    mpz_export(word + sizeof word - (mpz_sizeinbase(value, 2) + 7) / 8, NULL, 1, 1, 1, 0, value);
    ps_buffer_add(out, word, sizeof word);
}

void ps_add_word_u64(ps_buffer *out, uint64_t value) {
    uint8_t word[PS_WORD_BYTES] = {0};
    for (size_t i = sizeof word; value; value >>= 8)
        word[--i] = (uint8_t)value;
    ps_buffer_add(out, word, sizeof word);
}

bool ps_read_word(ps_slice data, uint64_t offset, mpz_t value) {
    if (offset > data.size || data.size - offset < PS_WORD_BYTES)
        return false;
    mpz_import(value, PS_WORD_BYTES, 1, 1, 1, 0, data.data + offset);
    return true;
}

bool ps_read_word_u64(ps_slice data, uint64_t offset, uint64_t *value) {
    mpz_t word;
    mpz_init(word);
    bool fits = ps_read_word(data, offset, word) && mpz_fits_ulong_p(word);
    *value = fits ? mpz_get_ui(word) : 0;
    mpz_clear(word);
    return fits;
}

static uint64_t words(uint64_t count) {
    return count * PS_WORD_BYTES;
}

void ps_call_encode(const ps_call *call, ps_buffer *calldata) {
    ps_add_selector(calldata, settle_signature);
    ps_add_word_u64(calldata, call->epoch);
    ps_add_word_u64(calldata, words(4));
    ps_add_word_u64(calldata, words(5 + call->count));
    ps_add_word(calldata, call->amount_wei);
    ps_add_word_u64(calldata, call->count);
    for (size_t i = 0; i < call->count; i++)
        ps_add_word_u64(calldata, call->weights[i].game);
    ps_add_word_u64(calldata, call->count);
    for (size_t i = 0; i < call->count; i++)
        ps_add_word(calldata, call->weights[i].weight);
}

static bool word_is(ps_slice data, uint64_t offset, uint64_t expected) {
    uint64_t value;
    return ps_read_word_u64(data, offset, &value) && value == expected;
}

bool ps_call_decode(ps_slice calldata, ps_call *call) {
    ps_hash selector = ps_keccak(settle_signature, strlen(settle_signature));
    if (calldata.size < PS_SELECTOR_BYTES || memcmp(calldata.data, selector.bytes, PS_SELECTOR_BYTES) != 0)
        return false;
    ps_slice data = ps_slice_from(calldata, PS_SELECTOR_BYTES);
    uint64_t epoch, count, game;
    if (!ps_read_word_u64(data, 0, &epoch) || epoch > UINT32_MAX ||
        !ps_read_word_u64(data, words(4), &count) || count > data.size || data.size != words(6 + 2 * count) ||
        !word_is(data, words(1), words(4)) || !word_is(data, words(2), words(5 + count)) ||
        !word_is(data, words(5 + count), count))
        return false;
    call->epoch = (uint32_t)epoch;
    bool valid = ps_read_word(data, words(3), call->amount_wei);
    mpz_t weight;
    mpz_init(weight);
    for (size_t i = 0; valid && i < count; i++) {
        valid = ps_read_word_u64(data, words(5 + i), &game) && game <= UINT32_MAX &&
                ps_read_word(data, words(6 + count + i), weight);
        ps_call_add(call, (uint32_t)game, weight);
    }
    mpz_clear(weight);
    return valid;
}

void ps_claim_many_encode(uint32_t epoch, const uint32_t *games, size_t count, ps_buffer *calldata) {
    ps_add_selector(calldata, ps_tx_kind_signature(PS_TX_CLAIM));
    ps_add_word_u64(calldata, epoch);
    ps_add_word_u64(calldata, words(2));
    ps_add_word_u64(calldata, count);
    for (size_t i = 0; i < count; i++)
        ps_add_word_u64(calldata, games[i]);
}

bool ps_claim_many_decode(ps_slice calldata, uint32_t *epoch, uint32_t **games, size_t *count) {
    ps_buffer again = {0};
    uint64_t word;
    ps_read_word_u64(calldata, PS_SELECTOR_BYTES, &word);
    *epoch = (uint32_t)word;
    *games = NULL;
    *count = 0;
    while (ps_read_word_u64(calldata, PS_SELECTOR_BYTES + words(3 + *count), &word))
        *PS_APPEND(*games, *count) = (uint32_t)word;
    ps_claim_many_encode(*epoch, *games, *count, &again);
    const bool canonical = ps_slice_equal(calldata, ps_buffer_slice(&again));
    ps_buffer_free(&again);
    if (!canonical)
        free(*games);
    return canonical;
}

void ps_harvest_encode(ps_buffer *calldata) {
    ps_add_selector(calldata, ps_tx_kind_signature(PS_TX_HARVEST));
}

ps_tx_kind ps_tx_kind_of(ps_slice calldata) {
    uint32_t epoch, *games;
    size_t count;
    if (ps_claim_many_decode(calldata, &epoch, &games, &count)) {
        free(games);
        return PS_TX_CLAIM;
    }
    ps_buffer harvest = {0};
    ps_call call;
    ps_call_init(&call);
    ps_harvest_encode(&harvest);
    const ps_tx_kind kind = ps_slice_equal(calldata, ps_buffer_slice(&harvest)) ? PS_TX_HARVEST
                            : ps_call_decode(calldata, &call)                   ? PS_TX_SETTLE
                                                                                : PS_TX_UNKNOWN;
    ps_call_free(&call);
    ps_buffer_free(&harvest);
    return kind;
}

const char *ps_tx_kind_name(ps_tx_kind kind) {
    static const char *const names[] = {"settle", "harvest", "claim", "unknown"};
    return names[kind];
}

const char *ps_tx_kind_signature(ps_tx_kind kind) {
    static const char *const signatures[] = {settle_signature, "harvest()", "claimMany(uint256,uint256[])",
                                             ""};
    return signatures[kind];
}
