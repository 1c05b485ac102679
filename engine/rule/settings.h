/* The settings of the rule that turns minutes into weights. docs/rule.md explains them. */
#ifndef PS_ENGINE_RULE_SETTINGS_H
#define PS_ENGINE_RULE_SETTINGS_H

#include "base/codec.h"
#include "engine/plan/amount.h"
#include "engine/rule/player_list.h"

enum { PS_RULE_VERSION = 1, PS_MAX_GAMES = 200, PS_POINTS_PER_MINUTE = 1000 };

/* A player is proven by so many of the epochs before. Fewer than the second number cannot tell who is new. */
enum { PS_HISTORY_EPOCHS = 28, PS_LEAST_HISTORY_EPOCHS = 7 };

/* Starts zeroed. */
typedef struct {
    uint32_t min_minutes;
    uint32_t cap_minutes;
    uint32_t bonus_minutes;
    uint32_t budget_minutes;
    uint32_t min_players;
    uint32_t max_games;
    uint32_t max_share_bps;
    bool pay_hidden;
    bool count_self_play;
    uint32_t *excluded_games; /* Rising, each once. */
    size_t excluded_game_count;
    ps_player_list excluded_players;
    bool needs_eligibility; /* An empty eligibility list admits nobody. */
    ps_player_list eligible_players;

    bool share_minutes;
    bool limits_newcomers;
    uint32_t newcomer_bps; /* Below the whole, where it limits them. */
    /* These three are part of the rule only where ps_rule_is_fair. */
    uint32_t proven_days;
    bool has_proven_list;
    ps_player_list proven_players;
    bool
        tells_newcomers; /* No part of the rule: a tally is to find out who is proven even if no step asks. */
} ps_rule;

/* The lowest and the highest value of each kind of number. They keep a pair's points below 2^64. */
#define PS_MINUTES_BOUNDS 0, 1000000
#define PS_PLAYERS_BOUNDS 0, UINT32_MAX
#define PS_GAMES_BOUNDS 1, PS_MAX_GAMES
#define PS_SHARE_BOUNDS 1, PS_BPS_WHOLE

/* The rule's whole numbers, by the names of their settings. */
typedef struct {
    const char *name;
    size_t offset;
    uint32_t lowest;
    uint32_t highest;
} ps_rule_number;

enum { PS_RULE_NUMBERS = 7 };
extern const ps_rule_number ps_rule_numbers[PS_RULE_NUMBERS];

uint32_t ps_rule_get(const ps_rule *rule, size_t number);
void ps_rule_set(ps_rule *rule, size_t number, uint32_t value);
/* Whether it has any step that the classic rule lacks. */
static inline bool ps_rule_is_fair(const ps_rule *rule) {
    return rule->share_minutes || rule->limits_newcomers;
}

static inline uint32_t ps_rule_newcomer_bps(const ps_rule *rule) {
    return rule->limits_newcomers ? rule->newcomer_bps : PS_BPS_WHOLE;
}

void ps_rule_set_newcomer_bps(ps_rule *rule, uint32_t bps);
bool ps_rule_is_within_bounds(const ps_rule *rule);
bool ps_rule_excludes_game(const ps_rule *rule, uint32_t id);

/* The classic settings, and the fair ones. Both leave out the player lists' members. */
void ps_rule_codec(ps_codec *codec, void *rule);
void ps_fair_rule_codec(ps_codec *codec, void *rule);
ps_hash ps_rule_digest(const ps_rule *rule);
void ps_rule_copy(ps_rule *copy, const ps_rule *rule);
void ps_rule_free(ps_rule *rule);

/* Appends "; <what>" for each setting that differs. */
void ps_rule_differences(const ps_rule *frozen, const ps_rule *now, ps_buffer *out);

#endif
