/* The reader of blocks, against one that follows docs/formats.md a field at a time. */
#include <stdlib.h>

#include "base/calendar.h"
#include "base/codec.h"
#include "engine/minutes/block.h"
#include "tests/support/unit.h"

/* Both readers list the same numbers: a player's tag and the place of their key, and each run. */
static void note(ps_buffer *list, uint64_t first, uint64_t second, uint64_t third) {
    ps_buffer_add(list, (uint64_t[]){first, second, third}, 3 * sizeof first);
}

static const uint8_t *read_runs_plainly(const uint8_t *at, const uint8_t *end, ps_buffer *list) {
    uint64_t game = 0, step, lowest_first = 0;
    for (uint32_t next = UINT32_MAX; next != PS_NEXT_PLAYER; at += PS_RUN_BYTES) {
        if (next != PS_NEXT_RUN) {
            at = ps_varint_get(at, end, &step);
            if (!at || step > UINT32_MAX - game || (step == 0 && next == PS_NEXT_GAME))
                return NULL;
            game += step;
            lowest_first = 0;
        }
        if (end - at < PS_RUN_BYTES)
            return NULL;
        const uint32_t packed = at[0] + 256U * at[1] + 65536U * at[2];
        const uint32_t first = packed % 2048, last = packed / 2048 % 2048;
        next = packed / 2048 / 2048;
        if (first < lowest_first || last < first || last >= PS_EPOCH_MINUTES || next > PS_NEXT_GAME)
            return NULL;
        note(list, game, first, last);
        lowest_first = last + 2;
    }
    return at;
}

static bool read_plainly(const uint8_t *start, size_t size, ps_buffer *list) {
    const uint8_t *at = start, *end = start + size;
    while (at && at < end) {
        uint64_t tag;
        at = ps_varint_get(at, end, &tag);
        if (!at || tag >= PS_TAG_LIMIT || ps_tag_bytes((uint32_t)tag) > (size_t)(end - at))
            return false;
        note(list, UINT64_MAX, tag, (uint64_t)(at - start));
        at = read_runs_plainly(at + ps_tag_bytes((uint32_t)tag), end, list);
    }
    return at != NULL;
}

static bool read_in_batches(const uint8_t *start, size_t size, ps_buffer *list) {
    ps_slice rest = {(const char *)start, size};
    ps_plays plays = ps_plays_create(0, random_below(4) ? PS_PLAY_BATCH : 1 + random_below(3));
    bool intact = true;
    while (intact && rest.size > 0) {
        intact = ps_block_read(&rest, &plays);
        for (size_t i = 0; intact && i < plays.count; i++) {
            const ps_play play = ps_play_at(&plays, i);
            assert_true(plays.starts[i] < plays.enough_runs);
            note(list, UINT64_MAX, play.player.tag, (uint64_t)(play.player.bytes - start));
            for (const ps_run *run = play.runs; run < play.runs + play.run_count; run++)
                note(list, run->game, run->first, run->last);
        }
    }
    ps_plays_free(&plays);
    return intact;
}

static void add_varint(ps_buffer *block, uint64_t value) {
    uint8_t bytes[10];
    ps_buffer_add(block, bytes, (size_t)(ps_varint_put(bytes, value) - bytes));
}

/* Once in `rarity` times, a number is at or just past its limit. */
static uint32_t mostly(uint32_t usual, uint32_t limit, uint32_t rarity) {
    return random_below(rarity) ? usual : limit + random_below(2);
}

static void add_player(ps_buffer *block, uint32_t runs, uint32_t rarity) {
    static const uint32_t tags[] = {PS_TAG_WALLET, PS_TAG_WALLET, PS_TAG_UUID, 2, 30, 127, 128};
    const uint32_t tag = mostly(tags[random_below(PS_COUNT(tags))], PS_TAG_LIMIT - 1, rarity);
    add_varint(block, tag);
    for (size_t i = 0; i < ps_tag_bytes(tag); i++)
        ps_buffer_add_char(block, (char)random_below(256));
    for (uint32_t next = PS_NEXT_GAME, last = 0; runs-- > 0;) {
        if (next == PS_NEXT_GAME)
            add_varint(block, mostly(1 + random_below(1U << random_below(20)), UINT32_MAX, rarity));
        const uint32_t first = next == PS_NEXT_GAME ? random_below(1000) : mostly(last + 9, last + 1, rarity);
        last = mostly(first + random_below(9), PS_EPOCH_MINUTES - 1, rarity);
        next = runs == 0 ? PS_NEXT_PLAYER : last < 1400 && random_below(2) ? PS_NEXT_RUN : PS_NEXT_GAME;
        const uint32_t packed = first + 2048 * (last + 2048 * next);
        ps_buffer_add(block, (uint8_t[]){(uint8_t)packed, (uint8_t)(packed >> 8), (uint8_t)(packed >> 16)},
                      3);
    }
}

/* Returns whether the bytes are well formed. They get a place of their own, so that the sanitizer sees a read
 * past them. */
static bool compare_readers(const char *bytes, size_t size) {
    uint8_t *own = ps_duplicate(bytes, size, 1);
    ps_buffer expected = {0}, found = {0};
    const bool intact = read_plainly(own, size, &expected);
    assert_int_equal(read_in_batches(own, size, &found), intact);
    assert_true(!intact || ps_slice_equal(ps_buffer_slice(&found), ps_buffer_slice(&expected)));
    ps_buffer_free(&expected);
    ps_buffer_free(&found);
    free(own);
    return intact;
}

TEST(batches_end_with_a_player_wherever_their_runs_fall) {
    for (uint32_t lead = 0; lead < 2 * PS_PLAY_BATCH + 2; lead++) {
        ps_buffer block = {0};
        for (uint32_t i = 0; i < lead; i++)
            add_player(&block, 1, UINT32_MAX);
        for (uint32_t i = random_below(4); i < 4; i++)
            add_player(&block, 1 + random_below(lead % 4 ? 3 : 4 * PS_PLAY_BATCH), UINT32_MAX);
        assert_true(compare_readers(block.data, block.size));
        ps_buffer_free(&block);
    }
}

TEST(a_block_that_is_cut_changed_or_past_a_limit_is_judged_as_the_format_says) {
    enum { TRIALS = 3000, CHANGES = 40 };
    size_t counts[2] = {0};
    for (size_t trial = 0; trial < TRIALS; trial++) {
        ps_buffer block = {0};
        do
            add_player(&block, 1 + random_below(4), 25);
        while (random_below(2));
        for (size_t cut = 0; cut < PS_MIN(block.size, 40); cut++)
            counts[compare_readers(block.data, block.size - cut)]++;
        for (size_t change = 0; change < CHANGES; change++) {
            char *byte = &block.data[random_below((uint32_t)block.size)], before = *byte;
            *byte = (char)(change % 4 ? before ^ 1 << random_below(8) : (int)random_below(2) << 7);
            counts[compare_readers(block.data, block.size)]++;
            *byte = before;
        }
        ps_buffer_free(&block);
    }
    assert_true(counts[false] > TRIALS && counts[true] > TRIALS);
}

RUN_TESTS(CASE(batches_end_with_a_player_wherever_their_runs_fall),
          CASE(a_block_that_is_cut_changed_or_past_a_limit_is_judged_as_the_format_says))
