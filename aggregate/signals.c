#include "aggregate/signals.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "base/calendar.h"
#include "base/memory.h"

enum {
    NEVER_STOPS_MINUTES = 20 * 60,
    SAME_LEAST_MINUTES = 10,
    SAME_LEAST_PLAYERS = 5,
    /* Among many players, some share their minutes by chance. */
    PLAYERS_FOR_ONE_MORE = 50000,
    CAPTIVE_LEAST_PLAYERS = 10,
    CAPTIVE_PERCENT = 95
};

typedef struct {
    uint64_t key; /* What groups it: a game, or the hash of its runs. */
    ps_player player;
    uint32_t game;
    uint32_t minutes;
    bool only_game;
} member;

typedef struct {
    member *items;
    size_t count;
} members;

static void observe(void *lists, const ps_play *play) {
    bool played[PS_EPOCH_MINUTES] = {false};
    member own = {0, play->player, play->runs[0].game, 0,
                  play->runs[0].game == play->runs[play->run_count - 1].game};
    for (size_t i = 0; i < play->run_count; i++)
        for (size_t minute = play->runs[i].first; minute <= play->runs[i].last; played[minute++] = true)
            own.minutes += !played[minute];
    uint64_t pattern = XXH3_64bits(play->runs, play->run_count * sizeof *play->runs);
    members *by_kind = lists;
#pragma omp critical(ps_signals)
    {
        if (own.minutes >= NEVER_STOPS_MINUTES)
            *PS_APPEND(by_kind[PS_NEVER_STOPS].items, by_kind[PS_NEVER_STOPS].count) = own;
        own.key = pattern;
        *PS_APPEND(by_kind[PS_SAME_MINUTES].items, by_kind[PS_SAME_MINUTES].count) = own;
        for (size_t at = 0; at < play->run_count; ps_play_next_game(play, &at)) {
            own.key = own.game = play->runs[at].game;
            *PS_APPEND(by_kind[PS_CAPTIVE_GAME].items, by_kind[PS_CAPTIVE_GAME].count) = own;
        }
    }
}

static int by_key_and_player(const void *left, const void *right) {
    const member *a = left, *b = right;
    return a->key != b->key ? PS_ORDER(a->key, b->key) : ps_player_compare(a->player, b->player);
}

static void judge_group(ps_signal_kind kind, const member *group, size_t count, size_t all_players,
                        ps_signals *signals) {
    size_t captives = 0;
    for (size_t i = 0; i < count; i++)
        captives += group[i].only_game;
    if ((kind == PS_SAME_MINUTES && (count < SAME_LEAST_PLAYERS + all_players / PLAYERS_FOR_ONE_MORE ||
                                     group->minutes < SAME_LEAST_MINUTES)) ||
        (kind == PS_CAPTIVE_GAME && (captives < CAPTIVE_LEAST_PLAYERS ||
                                     captives * 100 < count * CAPTIVE_PERCENT || count == all_players)))
        return;
    ps_signal *signal = PS_APPEND(signals->items, signals->count);
    *signal = (ps_signal){kind, group->game, group->minutes, ps_alloc(count, sizeof(ps_player)), .count = 0};
    for (size_t i = 0; i < count; i++)
        if (kind != PS_CAPTIVE_GAME || group[i].only_game)
            signal->players[signal->count++] = group[i].player;
}

void ps_find_signals(ps_blocks *blocks, uint64_t seed, ps_signals *signals) {
    members by_kind[PS_CAPTIVE_GAME + 1] = {{0}};
    ps_merge_visit(blocks, seed, observe, by_kind);
    for (ps_signal_kind kind = 0; kind <= PS_CAPTIVE_GAME; kind++) {
        member *items = by_kind[kind].items;
        ps_sort(items, by_kind[kind].count, sizeof *items, by_key_and_player);
        for (size_t start = 0, end = 0; start < by_kind[kind].count; start = end) {
            while (end < by_kind[kind].count && items[end].key == items[start].key)
                end++;
            judge_group(kind, items + start, end - start, by_kind[PS_SAME_MINUTES].count, signals);
        }
        free(items);
    }
}

void ps_signals_free(ps_signals *signals) {
    for (size_t i = 0; i < signals->count; i++)
        free(signals->items[i].players);
    free(signals->items);
}
