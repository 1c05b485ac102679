#include "engine/rule/tally.h"

#include <stdlib.h>

static uint64_t sum_of(const uint64_t *by_outcome) {
    uint64_t sum = 0;
    for (size_t i = 0; i < PS_PAIR_OUTCOMES; i++)
        sum += by_outcome[i];
    return sum;
}

uint64_t ps_tally_players(const ps_game_tally *tally) {
    return sum_of(tally->pairs);
}

uint64_t ps_tally_minutes(const ps_game_tally *tally) {
    return sum_of(tally->minutes);
}

void ps_tally_add(ps_game_tally *sum, const ps_game_tally *part) {
    for (size_t i = 0; i < PS_PAIR_OUTCOMES; i++) {
        sum->pairs[i] += part->pairs[i];
        sum->minutes[i] += part->minutes[i];
    }
    sum->points_shared_away += part->points_shared_away;
    sum->points_over_cap += part->points_over_cap;
    sum->newcomers += part->newcomers;
    sum->newcomer_points += part->newcomer_points;
    bool overflowed = __builtin_add_overflow(sum->points, part->points, &sum->points);
    PS_ASSERT(!overflowed);
}

void ps_tally_free(ps_tally *tally) {
    free(tally->games);
    ps_standings_free(&tally->standings);
}
