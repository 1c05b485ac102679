#ifndef PLAYSHARE_WORKFLOW_INQUIRY_PLAYERS_H
#define PLAYSHARE_WORKFLOW_INQUIRY_PLAYERS_H

#include "base/error.h"
#include "engine/rule/rule.h"
#include "store/store.h"

/* An epoch's players by name, with what the rule made of each. This is for the operator alone. */

typedef struct {
    ps_player player; /* Its bytes last as long as the store's snapshot. */
    size_t first_pair;
    size_t pair_count;
    uint64_t points; /* In all games, before step 4b. */
} ps_named_player;

/* Set at most one of the first two, and zero the rest. */
typedef struct {
    const ps_player *only_player;
    const uint32_t *only_game; /* Those who played it, with all their pairs. */

    ps_named_player *players; /* By id. */
    size_t count;
    ps_pair *pairs;
    size_t pair_count;
    bool is_planned;
    uint32_t history_epochs;
} ps_named_players;

/* By the epoch's plan if it has one, and else by `rule` and `vault`. Under a classic plan, `rule` says who is
 * proven. */
ps_status ps_name_players(ps_store *store, uint32_t epoch, const ps_rule *rule, const ps_vault *vault,
                          ps_named_players *found, ps_error *error);
/* NULL if they did not play it. */
const ps_pair *ps_pair_of(const ps_named_players *found, const ps_named_player *player, uint32_t game);
void ps_named_players_free(ps_named_players *found);

#endif
