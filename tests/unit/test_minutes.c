#include "aggregate/collector.h"
#include "aggregate/marks/mark_buffer.h"
#include "aggregate/merge.h"
#include "base/calendar.h"
#include "tests/support/reference.h"
#include "tests/support/unit.h"
#include <stdatomic.h>
#include <stdlib.h>

enum { PLAYERS = 300, GAMES = 3, EPOCHS = 2, SEED = 77, GAME_STEP = 2000000000 };

static bool expected[PLAYERS][GAMES][EPOCHS * PS_EPOCH_MINUTES],
    seen[PLAYERS][GAMES][EPOCHS * PS_EPOCH_MINUTES];

/* Ids of every width class's width, which start with the player's number. */
static ps_player player_of(uint32_t number, uint8_t bytes[PS_PLAYER_MAX_BYTES]) {
    static const uint32_t tags[] = {PS_TAG_WALLET, PS_TAG_UUID, 5, 21, 22, 53, 54, 300, PS_TAG_LIMIT - 1};
    memset(bytes, 'x', PS_PLAYER_MAX_BYTES);
    memcpy(bytes, &number, sizeof number);
    return (ps_player){tags[number % PS_COUNT(tags)], bytes};
}

/* Each kernel's in turn. */
static ps_absorber *next_absorber(void) {
    static size_t turn;
    const ps_kernel *kernels[MOST_TEST_KERNELS];
    const size_t count = test_kernels(kernels);
    return kernels[1 + turn++ % (count - 1)]->absorb;
}

/* Frees the aggregator and its collector. */
static void seal_into(ps_blocks *blocks, ps_aggregator *aggregator, ps_collector *collector) {
    ps_collector_finish(collector);
    ps_aggregator_seal(aggregator);
    ps_aggregator_free(aggregator);
    ps_blocks_end_copies(blocks);
}

static void play_randomly(ps_blocks *blocks, size_t budget_bytes) {
    ps_aggregator *aggregator = ps_aggregator_create(SEED, budget_bytes, ps_blocks_add_copy, blocks);
    ps_collector *collector = ps_collector_create(aggregator, next_absorber());
    for (int i = 0; i < 8000; i++) {
        uint8_t bytes[PS_PLAYER_MAX_BYTES];
        uint32_t player = random_below(PLAYERS), game = random_below(GAMES),
                 first = random_below(EPOCHS * PS_EPOCH_MINUTES);
        uint32_t length = random_below(i % 4 ? 3 : 200),
                 last = PS_MIN(first + length, EPOCHS * PS_EPOCH_MINUTES - 1);
        ps_mark mark = {.game = game * GAME_STEP};
        ps_mark_set_player(&mark, player_of(player, bytes));
        ps_collector_add_span(collector, &mark, first, last);
        memset(&expected[player][game][first], true, last - first + 1);
    }
    seal_into(blocks, aggregator, collector);
}

static void record(void *epoch, const ps_play *play) {
    uint32_t player;
    memcpy(&player, play->player.bytes, sizeof player);
    for (const ps_run *run = play->runs; run < play->runs + play->run_count; run++) {
        for (uint32_t minute = run->first; minute <= run->last; minute++) {
            /* Toggled, so that a minute that is visited twice shows. */
            seen[player][run->game / GAME_STEP][*(uint32_t *)epoch * PS_EPOCH_MINUTES + minute] ^= true;
        }
    }
}

static void assert_union(ps_blocks *blocks, uint64_t seed) {
    memset(seen, 0, sizeof seen);
    ps_blocks_sort(blocks);
    for (size_t i = 0; i < blocks->count; i++)
        assert_true(ps_block_valid(blocks->items[i], seed));
    for (uint32_t epoch = 0; epoch < EPOCHS; epoch++) {
        ps_blocks own = {0};
        ps_blocks_add_epoch(&own, blocks, epoch);
        ps_merge_visit(&own, seed, record, &epoch);
        ps_blocks_free(&own);
    }
    assert_int_equal(memcmp(seen, expected, sizeof seen), 0);
}

TEST(each_kernel_s_cache_keeps_the_union) {
    for (size_t i = 1; i < MOST_TEST_KERNELS; i++) {
        ps_blocks blocks = {0};
        memset(expected, 0, sizeof expected);
        play_randomly(&blocks, SIZE_MAX);
        assert_union(&blocks, SEED);
        ps_blocks_free(&blocks);
    }
    memset(expected, 0, sizeof expected);
}

TEST(blocks_hold_the_union_through_spills_merges_and_reseeding) {
    ps_blocks blocks = {0}, reseeded = {0}, merged = {0};
    play_randomly(&blocks, SIZE_MAX);
    size_t unspilled = blocks.count;
    assert_union(&blocks, SEED);
    ps_spill_allow(100000);
    play_randomly(&blocks, 0);
    assert_true(blocks.count > 2 * unspilled);
    assert_union(&blocks, SEED);
    ps_blocks_reseed(&blocks, SEED + 1, SIZE_MAX, &reseeded);
    assert_union(&reseeded, SEED + 1);
    for (uint32_t epoch = 0; epoch < EPOCHS; epoch++) {
        ps_blocks own = {0};
        ps_blocks_add_epoch(&own, &blocks, epoch);
        ps_merge_blocks(&own, SEED, &merged);
        ps_blocks_free(&own);
    }
    assert_union(&merged, SEED);
    ps_blocks_free(&blocks);
    ps_blocks_free(&reseeded);
    ps_blocks_free(&merged);
}

/* By size. Each has just its own bytes, so that the sanitizer sees a copy that reads past them. */
static uint8_t *ids[PS_PLAYER_MAX_BYTES + 1];

static void count_games(void *games_by_size, const ps_play *play) {
    const size_t size = ps_tag_bytes(play->player.tag);
    if (memcmp(play->player.bytes, ids[size], size) == 0)
        ((size_t *)games_by_size)[size] += play->run_count;
}

TEST(ids_of_every_size_stay_whole_in_batches_of_any_mix) {
    static const uint32_t longest[] = {PS_MARK_KEY_BYTES + 1, 40, 60, PS_PLAYER_MAX_BYTES};
    size_t added[PS_COUNT(ids)] = {0}, found[PS_COUNT(ids)] = {0};
    for (size_t size = 1; size < PS_COUNT(ids); size++) {
        ids[size] = ps_alloc(size, 1);
        for (size_t i = 0; i < size; i++)
            ids[size][i] = (uint8_t)(1 + random_below(255));
    }
    ps_blocks blocks = {0};
    ps_aggregator *aggregator = ps_aggregator_create(SEED, SIZE_MAX, ps_blocks_add_copy, &blocks);
    ps_collector *collector = ps_collector_create(aggregator, next_absorber());
    for (uint32_t batch = 0; batch < PS_COUNT(longest) * PS_MARK_BATCH; batch++) {
        ps_mark marks[PS_MARK_BATCH];
        const size_t count = 1 + batch / PS_COUNT(longest);
        for (size_t i = 0; i < count; i++) {
            const uint32_t size = 1 + random_below(longest[batch % PS_COUNT(longest)]);
            marks[i] = (ps_mark){.minutes = 1, .game = (uint32_t)added[size]++};
            ps_mark_set_player(&marks[i], (ps_player){size + 1, ids[size]});
        }
        ps_collector_add(collector, marks, count, true);
    }
    seal_into(&blocks, aggregator, collector);
    ps_merge_visit(&blocks, SEED, count_games, found);
    assert_memory_equal(found, added, sizeof added);
    ps_blocks_free(&blocks);
    for (size_t size = 1; size < PS_COUNT(ids); size++)
        free(ids[size]);
}

static void count_runs(void *counts, const ps_play *play) {
    ((size_t *)counts)[play->player.tag == PS_TAG_WALLET] += play->run_count;
    ((size_t *)counts)[2]++;
}

TEST(players_whose_hashes_agree_stay_apart_and_blocks_stay_bounded) {
    enum { MANY_GAMES = 300000 };
    const uint8_t bytes[PS_WALLET_BYTES] = "twenty bytes of text";
    ps_player twins[] = {{PS_TAG_WALLET, bytes}, {PS_WALLET_BYTES + 1, bytes}};
    assert_int_equal(ps_player_hash(twins[0], SEED), ps_player_hash(twins[1], SEED));
    ps_blocks blocks = {0};
    ps_aggregator *aggregator = ps_aggregator_create(SEED, SIZE_MAX, ps_blocks_add_copy, &blocks);
    ps_collector *collector = ps_collector_create(aggregator, next_absorber());
    for (uint32_t game = 0; game < MANY_GAMES; game++) {
        ps_mark mark = {.game = game};
        ps_mark_set_player(&mark, twins[game % 100 == 0]);
        ps_collector_add_span(collector, &mark, 5, 6);
    }
    seal_into(&blocks, aggregator, collector);
    assert_true(blocks.count > 1);
    for (size_t i = 0; i < blocks.count; i++)
        assert_true(ps_block_valid(blocks.items[i], SEED));
    size_t counts[3] = {0};
    ps_merge_visit(&blocks, SEED, count_runs, counts);
    assert_true(counts[0] == MANY_GAMES / 100 && counts[1] == MANY_GAMES - counts[0] && counts[2] == 2);
    blocks.items[0].bytes.size--;
    assert_false(ps_block_valid(blocks.items[0], SEED));
    ps_blocks_free(&blocks);
}

static void sum_minutes(void *sum, const ps_play *play) {
    for (size_t at = 0; at < play->run_count;)
        *(atomic_size_t *)sum += ps_play_next_game(play, &at);
}

TEST(no_minute_is_lost_when_a_cache_grows_or_is_bypassed) {
    enum { SESSIONS = 512 * PS_MARK_BATCH, MINUTES = 4 };
    for (uint32_t trial = 0; trial < 2 * (MOST_TEST_KERNELS - 1); trial++) {
        const uint32_t shuffled = trial >= MOST_TEST_KERNELS - 1;
        ps_blocks blocks = {0};
        ps_aggregator *aggregator = ps_aggregator_create(SEED, SIZE_MAX, ps_blocks_add_copy, &blocks);
        ps_collector *collector = ps_collector_create(aggregator, next_absorber());
        ps_mark marks[PS_MARK_BATCH];
        for (uint32_t row = 0; row < SESSIONS * MINUTES; row++) {
            uint32_t session = row % SESSIONS, window = shuffled * session % PS_EPOCH_WINDOWS;
            marks[row % PS_MARK_BATCH] = (ps_mark){1U << row / SESSIONS, window << PS_TAG_BITS, 0, {0}};
            memcpy(marks[row % PS_MARK_BATCH].key, &session, sizeof session);
            if ((row + 1) % PS_MARK_BATCH == 0)
                ps_collector_add(collector, marks, PS_MARK_BATCH, false);
        }
        seal_into(&blocks, aggregator, collector);
        atomic_size_t minutes = 0;
        ps_merge_visit(&blocks, SEED, sum_minutes, &minutes);
        assert_int_equal(minutes, SESSIONS * MINUTES);
        ps_blocks_free(&blocks);
    }
}

/* Ids that differ only in the top bits of their words share a few entries of the index, whatever the seed. */
TEST(marks_that_crowd_a_merge_s_index_lose_no_minute) {
    enum { IDS = 512, MINUTES = 32, PAGE_MARKS = PS_PAGE_BYTES / sizeof(ps_mark) };
    ps_pool pool;
    ps_pool_init(&pool);
    ps_mark_buffer buffer = {0};
    char *page = ps_pool_take(&pool);
    for (uint32_t next = 0; next < IDS * MINUTES;) {
        const uint32_t wanted = random_below(2) ? PAGE_MARKS : 1 + random_below(PAGE_MARKS),
                       count = PS_MIN(wanted, IDS * MINUTES - next);
        for (uint32_t i = 0; i < count; i++, next++) {
            ps_mark mark = {.minutes = 1U << next / IDS};
            for (size_t word = 0; word < 3; word++)
                mark.key[8 * word + 3] = (uint8_t)(next >> 3 * word << 5);
            memcpy(page + i * sizeof mark, &mark, sizeof mark);
        }
        page = ps_mark_buffer_add(&buffer, &pool, SEED, page, count, sizeof(ps_mark));
    }
    ps_mark_buffer_merge(&buffer, &pool, SEED, sizeof(ps_mark));
    assert_in_range(buffer.count, IDS + 1, IDS * MINUTES - 1);
    uint32_t minutes[IDS] = {0};
    for (size_t i = 0; i < buffer.count; i++) {
        const ps_mark *mark = ps_mark_buffer_at(&buffer, i, sizeof *mark);
        minutes[mark->key[3] >> 5 | mark->key[11] >> 2 | mark->key[19] << 1] |= mark->minutes;
    }
    for (size_t id = 0; id < IDS; id++)
        assert_int_equal(minutes[id], UINT32_MAX);
    ps_mark_buffer_free(&buffer, &pool);
    ps_pool_free(&pool);
}

RUN_TESTS(CASE(marks_that_crowd_a_merge_s_index_lose_no_minute), CASE(each_kernel_s_cache_keeps_the_union),
          CASE(ids_of_every_size_stay_whole_in_batches_of_any_mix),
          CASE(no_minute_is_lost_when_a_cache_grows_or_is_bypassed),
          CASE(blocks_hold_the_union_through_spills_merges_and_reseeding),
          CASE(players_whose_hashes_agree_stay_apart_and_blocks_stay_bounded))
