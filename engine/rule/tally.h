/* One epoch's sums for each game, with an account of what steps 1 to 4 of the rule took away. */
#ifndef PS_ENGINE_RULE_TALLY_H
#define PS_ENGINE_RULE_TALLY_H

#include "base/calendar.h"
#include "engine/rule/outcome.h"
#include "engine/rule/standings.h"

typedef struct {
    uint64_t pairs[PS_PAIR_OUTCOMES];
    uint64_t minutes[PS_PAIR_OUTCOMES];
    /* The rest is of the counted pairs. */
    uint64_t points_shared_away;
    uint64_t points_over_cap;
    uint64_t points; /* After step 4. */
    uint64_t newcomers;
    uint64_t newcomer_points;
} ps_game_tally;

uint64_t ps_tally_players(const ps_game_tally *tally);
uint64_t ps_tally_minutes(const ps_game_tally *tally);
void ps_tally_add(ps_game_tally *sum, const ps_game_tally *part);

typedef struct {
    uint32_t id;
    ps_game_tally tally;
} ps_tallied_game;

typedef struct {
    ps_tallied_game *games; /* Every game that was played, by rising id. */
    size_t game_count;
    uint64_t players;
    uint64_t minutes_by_hour[PS_EPOCH_HOURS];
    ps_standings standings;
} ps_tally;

void ps_tally_free(ps_tally *tally);

#endif
