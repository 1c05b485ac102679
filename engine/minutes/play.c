#include "engine/minutes/play.h"

#include "base/error.h"

ps_plays ps_plays_create(uint32_t partition, size_t enough_runs) {
    PS_ASSERT(enough_runs >= 1 && enough_runs <= PS_PLAY_BATCH);
    return (ps_plays){partition, enough_runs, .players = ps_alloc(enough_runs + 1, sizeof(ps_player)),
                      .starts = ps_alloc(enough_runs + 1, sizeof(size_t))};
}

void ps_plays_free(ps_plays *plays) {
    free(plays->players);
    free(plays->starts);
    free(plays->runs.items);
}

ps_run *ps_runs_reserve(ps_runs *runs, size_t more) {
    if (!runs->items || runs->capacity - runs->count < more) {
        runs->capacity = 2 * (runs->count + more);
        runs->items = ps_resize(runs->items, runs->capacity, sizeof *runs->items);
    }
    return runs->items + runs->count;
}

uint32_t ps_play_next_game(const ps_play *play, size_t *at) {
    uint32_t game = play->runs[*at].game, minutes = 0;
    for (; *at < play->run_count && play->runs[*at].game == game; ++*at)
        minutes += play->runs[*at].last - play->runs[*at].first + 1U;
    return minutes;
}
