/* The settings of the rule that turns minutes into weights. docs/rule.md explains them. */
#ifndef PS_ENGINE_RULE_SETTINGS_H
#define PS_ENGINE_RULE_SETTINGS_H

#include "base/codec.h"
#include "base/keccak.h"
#include "base/string_set.h"
#include "engine/minutes/player.h"

enum { PS_RULE_VERSION = 1, PS_MAX_GAMES = 200, PS_POINTS_PER_MINUTE = 1000 };

/* Starts zeroed. */
typedef struct {
    ps_string_set members; /* Empty in a rule that was read back: the store keeps lists apart. */
    uint64_t size;
    ps_hash digest; /* Of the content, whatever its order or spelling; zero if the list is empty. */
} ps_player_list;

void ps_player_list_add(ps_player_list *list, ps_player player);
bool ps_player_list_has(const ps_player_list *list, ps_player player);
/* Sets `size` and `digest`, once all players are in. */
void ps_player_list_close(ps_player_list *list);
/* The members in their one canonical form. */
void ps_player_list_codec(ps_codec *codec, void *list);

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
} ps_rule;

/* The rule's whole numbers, by the names of their settings. */
typedef struct {
    const char *name;
    size_t offset;
} ps_rule_number;

enum { PS_RULE_NUMBERS = 7 };
extern const ps_rule_number ps_rule_numbers[PS_RULE_NUMBERS];

uint32_t ps_rule_get(const ps_rule *rule, size_t number);
void ps_rule_set(ps_rule *rule, size_t number, uint32_t value);
bool ps_rule_excludes_game(const ps_rule *rule, uint32_t id);

/* Without the player lists' members. */
void ps_rule_codec(ps_codec *codec, void *rule);
void ps_rule_copy(ps_rule *copy, const ps_rule *rule);
void ps_rule_free(ps_rule *rule);

/* Appends "; <what>" for each setting that differs. */
void ps_rule_differences(const ps_rule *frozen, const ps_rule *now, ps_buffer *out);

#endif
