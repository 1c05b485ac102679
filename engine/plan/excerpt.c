#include "engine/plan/excerpt.h"

#include <stdlib.h>

#include "base/memory.h"

/* Sums in one word for as long as that will do. */
static void add_weight(mpz_t total, uint64_t *small_sum, ps_slice bytes, mpz_t scratch) {
    uint64_t weight = 0;
    if (bytes.size < sizeof weight && *small_sum < UINT64_MAX / 2) {
        for (size_t i = 0; i < bytes.size; i++)
            weight = weight << 8 | (uint8_t)bytes.data[i];
        *small_sum += weight;
    } else {
        mpz_import(scratch, bytes.size, 1, 1, 1, 0, bytes.data);
        mpz_add(total, total, scratch);
    }
}

void ps_excerpt_codec(ps_codec *codec, void *excerpt) {
    ps_excerpt *part = excerpt;
    PS_ASSERT(!codec->out);
    uint64_t count, small_sum = 0, game, *places = NULL;
    size_t place_count = 0, wanted = 0;
    mpz_t weight;
    mpz_init(weight);
    ps_codec_u32(codec, &part->call.epoch);
    ps_codec_mpz(codec, part->call.amount_wei);
    ps_codec_u64(codec, &count);
    for (uint64_t i = 0; i < count && !codec->failed; i++) {
        ps_slice bytes;
        ps_codec_u64(codec, &game);
        ps_codec_slice(codec, &bytes);
        add_weight(part->total_weight, &small_sum, bytes, weight);
        while (wanted < part->game_count && part->games[wanted] < game)
            wanted++;
        if (wanted < part->game_count && part->games[wanted] == game) {
            mpz_import(weight, bytes.size, 1, 1, 1, 0, bytes.data);
            ps_call_add(&part->call, (uint32_t)game, weight);
            *PS_APPEND(places, place_count) = i;
        }
    }
    mpz_add_ui(part->total_weight, part->total_weight, small_sum);
    /* A settlement goes on with one byte for each claim, and then its times. */
    if (codec->in.size > count && !codec->failed) {
        part->claimed = ps_alloc(place_count, sizeof(bool));
        for (size_t i = 0; i < place_count; i++)
            part->claimed[i] = codec->in.data[places[i]];
        codec->in = ps_slice_from(codec->in, count);
        ps_codec_i64(codec, &part->settled_at);
        ps_codec_i64(codec, &part->swept_at);
        codec->in.size = 0;
    }
    mpz_clear(weight);
    free(places);
}
