#include "engine/minutes/play.h"

uint32_t ps_play_next_game(const ps_play *play, size_t *at) {
    uint32_t game = play->runs[*at].game, minutes = 0;
    for (; *at < play->run_count && play->runs[*at].game == game; ++*at)
        minutes += play->runs[*at].last - play->runs[*at].first + 1U;
    return minutes;
}
