#include "workflow/inquiry/whatif.h"

#include "engine/plan/plan.h"
#include "engine/plan/planner.h"
#include "engine/vault/epoch_status.h"
#include "store/records/chain_state.h"
#include "store/records/generations.h"
#include "store/records/tally.h"

static ps_whatif_game *game_of(ps_whatif *whatif, uint32_t id) {
    const size_t number = ps_string_set_add(&whatif->game_numbers, (ps_slice){(const char *)&id, sizeof id});
    if (number == whatif->game_count) {
        ps_whatif_game *added = PS_APPEND(whatif->games, whatif->game_count);
        added->game = id;
        mpz_inits(added->paid_wei, added->would_wei, added->difference_wei, NULL);
    }
    return &whatif->games[number];
}

static void add_shares(ps_whatif *whatif, const ps_call *call, bool was_paid) {
    mpz_t total, share_wei;
    mpz_inits(total, share_wei, NULL);
    ps_call_total_weight(call, total);
    for (size_t i = 0; i < call->count; i++) {
        ps_whatif_game *game = game_of(whatif, call->weights[i].game);
        mpz_ptr sum_wei = was_paid ? game->paid_wei : game->would_wei;
        ps_share(share_wei, call->amount_wei, call->weights[i].weight, total);
        mpz_add(sum_wei, sum_wei, share_wei);
        mpz_sub(game->difference_wei, game->would_wei, game->paid_wei);
    }
    mpz_clears(total, share_wei, NULL);
}

static ps_status replay(ps_store *store, const ps_epoch_status *known, const ps_plan *plan, ps_whatif *whatif,
                        ps_whatif_day *day, ps_error *error) {
    ps_request request = ps_plan_request(plan);
    ps_tally tally = {0};
    ps_plan other;
    ps_call call;
    ps_status status;
    ps_plan_init(&other);
    ps_call_init(&call);
    request.rule = whatif->rule;
    PS_CHECK(ps_store_tally(store, plan->epoch,
                            whatif->with_late ? PS_ALL_GENERATIONS : known->epoch_record.pinned_below, NULL,
                            whatif->rule, &plan->vault, NULL, &tally, error));
    day->lost_epochs = tally.standings.lost_epochs;
    status = ps_plan_make(&other, &request, &plan->vault, plan->promised_wei, &tally, NULL, error);
    if (status == PS_OK)
        ps_plan_call(&other, &call);
    /* A rule that leaves no game would have paid nobody. */
    PS_CHECK(status == PS_NOTHING ? PS_OK : status);
    add_shares(whatif, ps_epoch_status_call(known), true);
    add_shares(whatif, &call, false);
done:
    ps_call_free(&call);
    ps_plan_free(&other);
    ps_tally_free(&tally);
    return status;
}

static ps_status add_day(ps_store *store, const ps_chain_state *chain, uint32_t epoch, ps_whatif *whatif,
                         ps_error *error) {
    ps_whatif_day *day = PS_APPEND(whatif->days, whatif->day_count);
    ps_epoch_status known;
    ps_plan plan;
    ps_status status;
    ps_epoch_status_init(&known);
    ps_plan_init(&plan);
    PS_CHECK(ps_store_epoch_status(store, chain, epoch, &known, error));
    if (known.has_plan)
        PS_CHECK(ps_store_plan(store, epoch, &plan, error));
    day->epoch = epoch;
    day->use = !known.has_plan                    ? PS_DAY_WITHOUT_PLAN
               : plan.own_scores                  ? PS_DAY_WITH_WEIGHTS
               : ps_store_is_pruned(store, epoch) ? PS_DAY_PRUNED
                                                  : PS_DAY_COMPARED;
    if (day->use == PS_DAY_COMPARED)
        status = replay(store, &known, &plan, whatif, day, error);
done:
    ps_plan_free(&plan);
    ps_epoch_status_free(&known);
    return status;
}

static int gains_first(const void *left, const void *right) {
    const ps_whatif_game *a = left, *b = right;
    const int order = mpz_cmp(b->difference_wei, a->difference_wei);
    return order ? order : PS_ORDER(a->game, b->game);
}

ps_status ps_whatif_run(ps_store *store, const ps_chain_state *chain, ps_whatif *whatif, ps_error *error) {
    size_t count;
    uint32_t *epochs = ps_store_known_epochs(store, &chain->vault, &count);
    ps_status status = PS_OK;
    for (size_t i = 0; i < count && status == PS_OK; i++)
        if (epochs[i] >= whatif->first_epoch && epochs[i] <= whatif->last_epoch)
            status = add_day(store, chain, epochs[i], whatif, error);
    ps_sort(whatif->games, whatif->game_count, sizeof *whatif->games, gains_first);
    free(epochs);
    return status;
}

void ps_whatif_free(ps_whatif *whatif) {
    for (size_t i = 0; i < whatif->game_count; i++)
        mpz_clears(whatif->games[i].paid_wei, whatif->games[i].would_wei, whatif->games[i].difference_wei,
                   NULL);
    free(whatif->games);
    free(whatif->days);
    ps_string_set_free(&whatif->game_numbers);
}
