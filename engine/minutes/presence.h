#ifndef PLAYSHARE_ENGINE_MINUTES_PRESENCE_H
#define PLAYSHARE_ENGINE_MINUTES_PRESENCE_H

#include "base/calendar.h"
#include "base/codec.h"
#include "engine/minutes/play.h"

/* How long an epoch's players stayed, which tells a whole day from an export that ends early. */

/* Starts zeroed. */
typedef struct {
    uint64_t players;
    uint64_t minutes;                     /* Over all pairs. */
    uint64_t last_seen[PS_EPOCH_MINUTES]; /* How many players played their last in each minute. */
} ps_presence;

void ps_presence_add_play(ps_presence *presence, const ps_play *play);
void ps_presence_add(ps_presence *sum, const ps_presence *part);
void ps_presence_codec(ps_codec *codec, void *presence);

/* The players of the epoch's last so many minutes. */
uint64_t ps_closing_players(const ps_presence *presence, uint64_t minutes);

/* Whether an epoch's few players are more likely wrong clocks than a day's play, beside an epoch with
 * `players`. */
bool ps_is_stray(uint64_t own_players, uint64_t players);

/* An epoch's last `minutes` have far fewer players than is usual. Zeroed where they have not. */
typedef struct {
    uint32_t minutes;
    uint64_t players;
    uint64_t usual_players;
} ps_shortfall;

enum { PS_MOST_COMPARED_DAYS = 7 };

/* Compares the last `tail_minutes`, and two longer stretches, with the same in up to seven earlier epochs. */
ps_shortfall ps_find_shortfall(const ps_presence *presence, const ps_presence *earlier, size_t count,
                               uint64_t tail_minutes);

#endif
