#include "engine/plan/planner.h"

#include <inttypes.h>
#include <string.h>

#include "engine/plan/amount.h"
#include "engine/rule/rule.h"

ps_status ps_plan_check_epoch(const ps_vault *vault, int64_t genesis, uint32_t epoch, ps_error *error) {
    ps_phrase name = ps_epoch_text(genesis, epoch);
    if (ps_vault_is_settled(vault, epoch))
        return ps_fail(error, PS_REFUSED,
                       "%s is already settled on chain, and the contract takes one settlement for each epoch",
                       name.text);
    if (vault->paused)
        return ps_fail(
            error, PS_REFUSED,
            "the vault is paused, so settle() would revert. Try again once its owner has unpaused it");
    if (epoch >= ps_epoch_at(genesis, vault->timestamp))
        return ps_fail(error, PS_REFUSED,
                       "%s has not finished: it ends at %s, and the vault state is from %s. Use a state from "
                       "after its end",
                       name.text, ps_time_text(ps_epoch_start(genesis, epoch) + PS_EPOCH_SECONDS).text,
                       ps_time_text(vault->timestamp).text);
    return PS_OK;
}

ps_status ps_plan_check_amount(const mpz_t amount_wei, const ps_ledger *ledger, ps_error *error) {
    if (mpz_sgn(amount_wei) == 0 || mpz_cmp(amount_wei, ledger->free_wei) <= 0)
        return PS_OK;
    return ps_fail(
        error, PS_REFUSED,
        "the amount, %s wei, is above the %s wei that are free (%s ETH unallocated, less %s ETH "
        "promised by other frozen plans). Give a lower --amount, with --replan if the plan is frozen",
        ps_big_text(amount_wei).text, ps_big_text(ledger->free_wei).text,
        ps_eth_text(ledger->unallocated_wei).text, ps_eth_text(ledger->promised_wei).text);
}

static void source_differences(const ps_plan *frozen, const ps_request *request, ps_buffer *out) {
    if (request->amount_wei && mpz_cmp(request->amount_wei, frozen->amount_wei) != 0)
        ps_buffer_printf(out, "; the amount was %s wei and --amount is %s wei",
                         ps_big_text(frozen->amount_wei).text, ps_big_text(request->amount_wei).text);
    if (!request->amount_wei && frozen->amount_given)
        ps_buffer_printf(out, "; it was made with --amount %s", ps_big_text(frozen->amount_wei).text);
    if (frozen->own_scores != (request->scores != NULL))
        ps_buffer_printf(out, "; it was made %s --weights", frozen->own_scores ? "with" : "without");
    else if (request->scores &&
             !ps_hash_equal(ps_scores_digest(&frozen->ranking), ps_scores_digest(request->scores)))
        ps_buffer_add_text(out, "; --weights has other content");
}

ps_status ps_plan_check_request(const ps_plan *frozen, const ps_request *request, ps_error *error) {
    ps_buffer differences = {0};
    ps_rule_differences(&frozen->rule, request->rule, &differences);
    ps_payout_differences(&frozen->payout, request->payout, &differences);
    source_differences(frozen, request, &differences);
    ps_status status = PS_OK;
    if (differences.size)
        status =
            ps_fail(error, PS_REFUSED,
                    "%s has a frozen plan, and this run differs:%s. Run it as before, or add --replan to "
                    "replace the plan",
                    ps_epoch_text(frozen->genesis, frozen->epoch).text, differences.data + 1);
    ps_buffer_free(&differences);
    return status;
}

static ps_status choose_amount(ps_plan *plan, const ps_request *request, const ps_plan *replaced,
                               ps_error *error) {
    const ps_payout *payout = request->payout;
    ps_ledger ledger;
    ps_ledger_init(&ledger);
    ps_plan_ledger(plan, false, &ledger);
    if (request->amount_wei)
        mpz_set(plan->amount_wei, request->amount_wei);
    else if (replaced && !ps_payout_differences(&replaced->payout, payout, NULL))
        mpz_set(plan->amount_wei, replaced->amount_wei);
    else
        ps_payout_amount(plan->amount_wei, payout, ledger.free_wei, request->sharing);
    ps_status status = ps_plan_check_amount(plan->amount_wei, &ledger, error);
    if (status == PS_OK && payout->has_max && mpz_cmp(plan->amount_wei, payout->max_wei) > 0)
        status = ps_fail(error, PS_REFUSED,
                         "--amount, %s wei, is above payout.max, %s wei. Lower one or raise the other",
                         ps_big_text(plan->amount_wei).text, ps_big_text(payout->max_wei).text);
    if (status == PS_OK && mpz_sgn(plan->amount_wei) == 0)
        status =
            ps_fail(error, PS_NOTHING,
                    "nothing to settle: the amount is 0 (%s ETH unallocated, %s ETH promised by other frozen "
                    "plans, payout.keep %s ETH, payout.bps %u)",
                    ps_eth_text(ledger.unallocated_wei).text, ps_eth_text(ledger.promised_wei).text,
                    ps_eth_text(payout->keep_wei).text, payout->bps);
    ps_ledger_free(&ledger);
    return status;
}

static ps_status fail_for_no_game(const ps_plan *plan, ps_error *error) {
    uint64_t games[PS_OUTCOMES] = {0}, short_pairs = 0;
    for (size_t i = 0; i < plan->ranking.count; i++) {
        games[plan->ranking.games[i].outcome]++;
        short_pairs += plan->ranking.games[i].tally.pairs[PS_TOO_SHORT];
    }
    ps_buffer why = {0};
    for (ps_outcome outcome = 0; outcome < PS_OUTCOMES; outcome++)
        if (games[outcome])
            ps_buffer_printf(&why, "%s%s %s", why.size ? ", " : "the rule leaves no game (",
                             ps_grouped(games[outcome]).text, ps_outcome_name(outcome));
    if (short_pairs)
        ps_buffer_printf(&why, "; %s below rule.min_minutes", ps_counted(short_pairs, "pair").text);
    ps_buffer_add_text(&why, why.size ? ")"
                             : plan->own_scores
                                 ? "the weights file has no game"
                                 : "there is no play in it. Check --epoch, and the telemetry's times");
    ps_error_set(error, PS_NOTHING, "nothing to settle for %s: %s",
                 ps_epoch_text(plan->genesis, plan->epoch).text, why.data);
    ps_buffer_free(&why);
    return PS_NOTHING;
}

static ps_status rank(ps_plan *plan, const ps_request *request, const ps_tally *tally, ps_error *error) {
    if (!request->scores) {
        ps_rank_tally(&plan->ranking, tally, request->rule, &plan->vault);
        plan->players = tally->players;
        memcpy(plan->minutes_by_hour, tally->minutes_by_hour, sizeof plan->minutes_by_hour);
        return PS_OK;
    }
    ps_rank_scores(&plan->ranking, request->scores, request->rule, &plan->vault);
    for (size_t i = 0; i < plan->ranking.count; i++)
        if (plan->ranking.games[i].outcome == PS_UNREGISTERED)
            return ps_fail(error, PS_BAD_INPUT,
                           "the weights name game %" PRIu32
                           ", which is not in the registry. Remove it, or use a "
                           "newer vault state",
                           plan->ranking.games[i].id);
    return PS_OK;
}

static ps_status divide(ps_plan *plan, ps_error *error) {
    mpz_set_ui(plan->total_weight, 0);
    for (size_t i = 0; i < plan->ranking.count; i++)
        mpz_add(plan->total_weight, plan->total_weight, plan->ranking.games[i].weight);
    if (!ps_fits_uint256(plan->total_weight))
        return ps_fail(
            error, PS_REFUSED,
            "totalWeight is 2^256 or more and would overflow in the contract. Scale the weights down");
    mpz_set(plan->dust_wei, plan->amount_wei);
    for (size_t i = 0; i < plan->ranking.count; i++) {
        ps_ranked_game *game = &plan->ranking.games[i];
        if (game->outcome != PS_COUNTED)
            continue;
        mpz_mul(game->share_wei, plan->amount_wei, game->weight);
        if (!ps_fits_uint256(game->share_wei))
            return ps_fail(error, PS_REFUSED,
                           "amount * weight for game %" PRIu32
                           " is 2^256 or more, so its claim would overflow and "
                           "revert for ever. Scale the weights down",
                           game->id);
        ps_share(game->share_wei, plan->amount_wei, game->weight, plan->total_weight);
        mpz_sub(plan->dust_wei, plan->dust_wei, game->share_wei);
    }
    return PS_OK;
}

ps_status ps_plan_make(ps_plan *plan, const ps_request *request, const ps_vault *vault,
                       const mpz_t promised_wei, const ps_tally *tally, const ps_plan *replaced,
                       ps_error *error) {
    PS_TRY(ps_plan_check_epoch(vault, request->genesis, request->epoch, error));
    plan->epoch = request->epoch;
    plan->genesis = request->genesis;
    plan->amount_given = request->amount_wei != NULL;
    plan->own_scores = request->scores != NULL;
    ps_rule_copy(&plan->rule, request->rule);
    ps_payout_copy(&plan->payout, request->payout);
    ps_vault_copy(&plan->vault, vault);
    mpz_set(plan->promised_wei, promised_wei);
    PS_TRY(rank(plan, request, tally, error));
    PS_TRY(choose_amount(plan, request, replaced, error));
    if (ps_plan_paid_count(plan) == 0)
        return fail_for_no_game(plan, error);
    PS_TRY(divide(plan, error));
    ps_plan_assert(plan);
    return PS_OK;
}

ps_request ps_plan_request(const ps_plan *plan) {
    return (ps_request){plan->epoch,
                        plan->genesis,
                        &plan->rule,
                        &plan->payout,
                        plan->amount_wei,
                        plan->own_scores ? &plan->ranking : NULL,
                        1};
}
