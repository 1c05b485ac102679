#include "engine/rule/outcome.h"

const char *ps_outcome_name(ps_outcome outcome) {
    static const char *const names[PS_OUTCOMES] = {
        "",          "unregistered", "hidden",   "excluded_game",   "excluded_player", "not_eligible",
        "self_play", "too_short",    "no_score", "too_few_players", "below_cut"};
    return names[outcome];
}

int ps_outcome_step(ps_outcome outcome) {
    static const int later_steps[PS_OUTCOMES] = {
        [PS_TOO_SHORT] = 2, [PS_NO_SCORE] = 5, [PS_TOO_FEW_PLAYERS] = 5, [PS_BELOW_CUT] = 6};
    return outcome == PS_COUNTED ? 0 : outcome < PS_TOO_SHORT ? 1 : later_steps[outcome];
}
