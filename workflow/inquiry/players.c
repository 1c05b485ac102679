#include "workflow/inquiry/players.h"

#include "engine/plan/plan.h"
#include "engine/vault/epoch_record.h"
#include "store/records/generations.h"
#include "store/records/lists.h"
#include "store/records/plans.h"
#include "store/records/tally.h"

static void observe(void *context, const ps_play *play, const ps_pair *pairs, size_t count) {
    ps_named_players *found = context;
    if ((found->only_player && ps_player_compare(*found->only_player, play->player) != 0) ||
        (found->only_game && !ps_search(found->only_game, pairs, count, sizeof *pairs, ps_compare_u32)))
        return;
#pragma omp critical(ps_named_players)
    {
        ps_named_player *added = PS_APPEND(found->players, found->count);
        *added = (ps_named_player){play->player, found->pair_count, count, 0};
        for (size_t i = 0; i < count; i++) {
            *PS_APPEND(found->pairs, found->pair_count) = pairs[i];
            added->points += pairs[i].points;
        }
    }
}

static int by_id(const void *left, const void *right) {
    return ps_player_compare(((const ps_named_player *)left)->player,
                             ((const ps_named_player *)right)->player);
}

ps_status ps_name_players(ps_store *store, uint32_t epoch, const ps_rule *rule, const ps_vault *vault,
                          ps_named_players *found, ps_error *error) {
    ps_epoch_record record = {0};
    ps_tally tally = {0};
    ps_plan plan;
    ps_status status;
    ps_plan_init(&plan);
    PS_CHECK(ps_store_epoch_record(store, epoch, &record, error));
    if (ps_store_has_plan(store, epoch) && !ps_store_is_pruned(store, epoch)) {
        PS_CHECK(ps_store_plan(store, epoch, &plan, error));
        PS_CHECK(ps_store_lists(store, &plan.rule, error));
        found->is_planned = !plan.own_scores;
    }
    ps_rule used = found->is_planned ? plan.rule : *rule; /* A shallow copy. */
    if (!ps_rule_is_fair(&used)) {
        used.proven_days = rule->proven_days;
        used.proven_players = rule->proven_players;
        used.tells_newcomers = true;
    }
    PS_CHECK(ps_store_tally(store, epoch, found->is_planned ? record.pinned_below : PS_ALL_GENERATIONS, NULL,
                            &used, found->is_planned ? &plan.vault : vault,
                            &(ps_pair_observer){observe, found}, &tally, error));
    found->history_epochs = tally.standings.history_epochs;
    ps_sort(found->players, found->count, sizeof *found->players, by_id);
done:
    ps_tally_free(&tally);
    ps_plan_free(&plan);
    ps_epoch_record_free(&record);
    return status;
}

const ps_pair *ps_pair_of(const ps_named_players *found, const ps_named_player *player, uint32_t game) {
    return ps_search(&game, found->pairs + player->first_pair, player->pair_count, sizeof(ps_pair),
                     ps_compare_u32);
}

void ps_named_players_free(ps_named_players *found) {
    free(found->players);
    free(found->pairs);
}
