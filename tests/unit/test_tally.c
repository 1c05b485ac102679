/* Steps 1 to 4 on a partition of many batches, against a model that takes one minute at a time. */
#include <stdlib.h>

#include "aggregate/tally_epoch.h"
#include "engine/minutes/block_writer.h"
#include "tests/support/unit.h"

enum { PLAYERS = 5 * PS_PLAY_BATCH, GAMES = 6, MINUTES = 90, MOST_BLOCKS = 3, SEED = 5, EXCLUDED_EVERY = 50 };

/* The first three are registered, and the third is hidden. Two low ids are not registered. */
static const uint32_t ids[GAMES] = {1, 70, 71, 0, 2, 4000000000}, rising[GAMES] = {3, 0, 4, 1, 2, 5};

typedef struct {
    uint64_t hash;
    ps_address wallet;
    bool played[GAMES][MINUTES];
    uint32_t shared[GAMES];
    size_t visits;
} person;

static person crowd[PLAYERS];

static ps_player player_of(const person *own) {
    return (ps_player){PS_TAG_WALLET, own->wallet.bytes};
}

static void make_crowd(void) {
    memset(crowd, 0, sizeof crowd);
    for (person *own = crowd; own < crowd + PLAYERS; own++) {
        for (size_t i = 0; i < PS_WALLET_BYTES; i++)
            own->wallet.bytes[i] = (uint8_t)random_below(256);
        own->hash = ps_player_hash(player_of(own), SEED);
        for (uint32_t sessions = 1 + random_below(1U << random_below(4)); sessions > 0; sessions--)
            memset(&own->played[random_below(GAMES)][random_below(MINUTES - 40)], true,
                   1 + random_below(random_below(2) ? 3 : 40));
    }
    ps_sort(crowd, PLAYERS, sizeof *crowd, ps_compare_u64);
}

/* Each minute goes to one of the blocks. */
static void write_crowd(uint32_t block_count, ps_blocks *blocks) {
    for (uint32_t block = 0; block < block_count; block++) {
        ps_block_writer writer = {0, 0, ps_blocks_add_copy, .sink_context = blocks};
        for (const person *own = crowd; own < crowd + PLAYERS; own++) {
            ps_run runs[GAMES * MINUTES];
            size_t count = 0;
            for (size_t i = 0; i < GAMES; i++)
                for (size_t minute = 0; minute < MINUTES; minute++)
                    if (own->played[rising[i]][minute] && minute / 7 % block_count == block)
                        runs[count++] = (ps_run){ids[rising[i]], (uint16_t)minute, (uint16_t)minute};
            ps_block_write(&writer, player_of(own), runs, count);
        }
        ps_block_finish(&writer);
    }
    ps_blocks_end_copies(blocks);
}

/* Game 1 is the creator's in the middle of the crowd. */
static ps_outcome outcome_of(size_t number, size_t game, uint32_t minutes, const ps_rule *rule) {
    if (game >= 2)
        return game == 2 ? PS_HIDDEN : PS_UNREGISTERED;
    if (number % EXCLUDED_EVERY == 0)
        return PS_EXCLUDED_PLAYER;
    if (number == PLAYERS / 2 && game == 0)
        return PS_SELF_PLAY;
    return minutes < rule->min_minutes ? PS_TOO_SHORT : PS_COUNTED;
}

static void model_player(size_t number, const ps_rule *rule, bool proven, ps_game_tally *tallies) {
    person *own = &crowd[number];
    bool counts[GAMES];
    for (size_t game = 0; game < GAMES; game++) {
        uint32_t minutes = 0;
        for (size_t minute = 0; minute < MINUTES; minute++)
            minutes += own->played[game][minute];
        const ps_outcome outcome = outcome_of(number, game, minutes, rule);
        tallies[game].pairs[outcome] += minutes > 0;
        tallies[game].minutes[outcome] += minutes;
        counts[game] = outcome == PS_COUNTED;
    }
    for (size_t minute = 0; minute < MINUTES; minute++) {
        const bool both = counts[0] && counts[1] && own->played[0][minute] && own->played[1][minute];
        for (size_t game = 0; game < GAMES; game++)
            if (counts[game] && own->played[game][minute])
                own->shared[game] += both && rule->share_minutes ? 500 : 1000;
    }
    uint64_t credits[GAMES], total = 0;
    for (size_t game = 0; game < GAMES; game++) {
        credits[game] = PS_MIN(own->shared[game], 1000 * rule->cap_minutes) + 1000 * rule->bonus_minutes;
        total += counts[game] ? credits[game] : 0;
    }
    for (size_t game = 0; game < GAMES; game++) {
        if (!counts[game])
            continue;
        const uint64_t points = credits[game] * PS_MIN(total, UINT64_C(1000) * rule->budget_minutes) / total;
        tallies[game].points += points;
        tallies[game].newcomers += !proven;
        tallies[game].newcomer_points += proven ? 0 : points;
    }
}

static void observe(void *faults, const ps_play *play, const ps_pair *pairs, size_t count) {
    const uint64_t hash = ps_player_hash(play->player, SEED);
    person *own = ps_search(&hash, crowd, PLAYERS, sizeof *crowd, ps_compare_u64);
    size_t at = 0;
    own->visits++;
    for (size_t i = 0; i < GAMES; i++) {
        if (!memchr(own->played[rising[i]], true, MINUTES))
            continue;
        *(size_t *)faults +=
            at >= count || pairs[at].game != ids[rising[i]] || pairs[at].shared != own->shared[rising[i]];
        at++;
    }
    *(size_t *)faults += at != count;
}

static void assert_tally(const ps_tally *tally, const ps_game_tally *expected) {
    assert_true(tally->players == PLAYERS && tally->game_count == GAMES);
    for (size_t i = 0; i < GAMES; i++) {
        const ps_game_tally *found = &tally->games[i].tally, *wanted = &expected[rising[i]];
        assert_int_equal(tally->games[i].id, ids[rising[i]]);
        assert_memory_equal(found->pairs, wanted->pairs, sizeof found->pairs);
        assert_memory_equal(found->minutes, wanted->minutes, sizeof found->minutes);
        assert_int_equal(found->points, wanted->points);
        assert_int_equal(found->newcomers, wanted->newcomers);
        assert_int_equal(found->newcomer_points, wanted->newcomer_points);
    }
    for (size_t i = 0; i < PLAYERS; i++)
        assert_int_equal(crowd[i].visits, 1);
}

TEST(each_player_of_a_crowded_partition_is_judged_alone_and_by_their_own_standing) {
    for (uint32_t trial = 0; trial < 2 * MOST_BLOCKS; trial++) {
        make_crowd();
        memset(crowd[PLAYERS / 2].played[0], true, 5);
        ps_game games[] = {
            {ids[0], .creator = crowd[PLAYERS / 2].wallet}, {.id = ids[1]}, {ids[2], .hidden = true}};
        const ps_vault vault = {.games = games, .game_count = PS_COUNT(games)};
        ps_rule rule = {2, 30, 1, 35, .share_minutes = trial % 2};
        ps_standings standings = {.by_partition = ps_alloc(PS_PARTITIONS, sizeof(ps_buffer))};
        ps_game_tally expected[GAMES] = {0};
        for (size_t i = 0; i < PLAYERS; i++) {
            const bool proven = random_below(2);
            ps_buffer_add_char(&standings.by_partition[0], (char)(proven ? PS_PROVEN : 1));
            if (i % EXCLUDED_EVERY == 0)
                ps_player_list_add(&rule.excluded_players, player_of(&crowd[i]));
            model_player(i, &rule, proven, expected);
        }
        ps_blocks blocks = {0};
        ps_tally tally;
        size_t faults = 0;
        write_crowd(1 + trial % MOST_BLOCKS, &blocks);
        ps_tally_epoch(&blocks, SEED, &rule, &vault, &standings, &(ps_pair_observer){observe, &faults},
                       &tally);
        assert_int_equal(faults, 0);
        assert_tally(&tally, expected);
        ps_tally_free(&tally);
        ps_blocks_free(&blocks);
        ps_standings_free(&standings);
        ps_rule_free(&rule);
    }
}

RUN_TESTS(CASE(each_player_of_a_crowded_partition_is_judged_alone_and_by_their_own_standing))
