#include "engine/plan/plan.h"

void ps_plan_init(ps_plan *plan) {
    *plan = (ps_plan){0};
    ps_payout_init(&plan->payout);
    ps_vault_init(&plan->vault);
    mpz_inits(plan->promised_wei, plan->amount_wei, plan->total_weight, plan->dust_wei, NULL);
}

void ps_plan_free(ps_plan *plan) {
    ps_rule_free(&plan->rule);
    ps_payout_free(&plan->payout);
    ps_vault_free(&plan->vault);
    ps_ranking_free(&plan->ranking);
    mpz_clears(plan->promised_wei, plan->amount_wei, plan->total_weight, plan->dust_wei, NULL);
}

void ps_plan_codec(ps_codec *codec, void *plan) {
    ps_plan *record = plan;
    ps_codec_u32(codec, &record->epoch);
    ps_codec_i64(codec, &record->genesis);
    ps_rule_codec(codec, &record->rule);
    ps_payout_codec(codec, &record->payout);
    ps_codec_bool(codec, &record->amount_given);
    ps_codec_bool(codec, &record->own_scores);
    ps_vault_codec(codec, &record->vault);
    ps_codec_mpz(codec, record->promised_wei);
    ps_codec_mpz(codec, record->amount_wei);
    ps_codec_mpz(codec, record->total_weight);
    ps_codec_mpz(codec, record->dust_wei);
    ps_ranking_codec(codec, &record->ranking);
    ps_codec_u64(codec, &record->players);
    for (size_t hour = 0; hour < PS_EPOCH_HOURS; hour++)
        ps_codec_u64(codec, &record->minutes_by_hour[hour]);
    /* A classic plan's record ends here. */
    if (codec->out ? ps_rule_is_fair(&record->rule) : codec->in.size > 0) {
        ps_fair_rule_codec(codec, &record->rule);
        ps_fair_ranking_codec(codec, &record->ranking);
    }
}

bool ps_plan_rests_on(const ps_plan *plan, const ps_tally *tally) {
    bool same = tally->players == plan->players;
    size_t unmatched = 0;
    for (size_t i = 0; i < plan->ranking.count; i++)
        unmatched += plan->ranking.games[i].outcome != PS_UNREGISTERED;
    for (size_t i = 0; same && i < tally->game_count; i++) {
        const ps_ranked_game *game = ps_ranking_find(&plan->ranking, tally->games[i].id);
        same = game && game->tally.points == tally->games[i].tally.points &&
               (!ps_rule_is_fair(&plan->rule) ||
                game->tally.newcomer_points == tally->games[i].tally.newcomer_points);
        unmatched -= same && game->outcome != PS_UNREGISTERED;
    }
    return same && unmatched == 0;
}

static void assert_calldata(const ps_plan *plan) {
    ps_buffer calldata = {0};
    ps_call decoded;
    ps_call_init(&decoded);
    ps_plan_calldata(plan, &calldata);
    bool decodes = ps_call_decode(ps_buffer_slice(&calldata), &decoded);
    PS_ASSERT(decodes && decoded.epoch == plan->epoch && mpz_cmp(decoded.amount_wei, plan->amount_wei) == 0);
    PS_ASSERT(decoded.count == ps_plan_paid_count(plan) && decoded.count >= 1 &&
              decoded.count <= PS_MAX_GAMES);
    for (size_t i = 0; i < decoded.count; i++) {
        const ps_weight *sent = &decoded.weights[i];
        const ps_ranked_game *game = ps_ranking_find(&plan->ranking, sent->game);
        PS_ASSERT(game && mpz_sgn(sent->weight) > 0 && mpz_cmp(sent->weight, game->weight) == 0);
        PS_ASSERT(ps_vault_game(&plan->vault, sent->game) && (i == 0 || sent[-1].game < sent->game));
    }
    ps_call_free(&decoded);
    ps_buffer_free(&calldata);
}

void ps_plan_assert(const ps_plan *plan) {
    mpz_t sum_wei;
    mpz_init_set(sum_wei, plan->dust_wei);
    for (size_t i = 0; i < plan->ranking.count; i++)
        mpz_add(sum_wei, sum_wei, plan->ranking.games[i].share_wei);
    PS_ASSERT(mpz_cmp(sum_wei, plan->amount_wei) == 0);
    PS_ASSERT(mpz_sgn(plan->dust_wei) >= 0 && mpz_cmp_ui(plan->dust_wei, ps_plan_paid_count(plan)) < 0);
    mpz_clear(sum_wei);

    ps_ledger after;
    ps_ledger_init(&after);
    ps_plan_ledger(plan, true, &after);
    PS_ASSERT(mpz_sgn(plan->amount_wei) > 0 && mpz_sgn(after.free_wei) >= 0);
    ps_ledger_free(&after);
    assert_calldata(plan);
}

void ps_plan_call(const ps_plan *plan, ps_call *call) {
    call->epoch = plan->epoch;
    mpz_set(call->amount_wei, plan->amount_wei);
    for (size_t i = 0; i < plan->ranking.count; i++)
        if (plan->ranking.games[i].outcome == PS_COUNTED)
            ps_call_add(call, plan->ranking.games[i].id, plan->ranking.games[i].weight);
}

void ps_plan_calldata(const ps_plan *plan, ps_buffer *calldata) {
    ps_call call;
    ps_call_init(&call);
    ps_plan_call(plan, &call);
    ps_call_encode(&call, calldata);
    ps_call_free(&call);
}

ps_hash ps_plan_hash(const ps_plan *plan) {
    ps_buffer calldata = {0};
    ps_plan_calldata(plan, &calldata);
    ps_hash hash = ps_keccak(calldata.data, calldata.size);
    ps_buffer_free(&calldata);
    return hash;
}

size_t ps_plan_paid_count(const ps_plan *plan) {
    size_t count = 0;
    for (size_t i = 0; i < plan->ranking.count; i++)
        count += plan->ranking.games[i].outcome == PS_COUNTED;
    return count;
}

void ps_plan_ledger(const ps_plan *plan, bool settled, ps_ledger *ledger) {
    ps_ledger_set(ledger, &plan->vault, plan->promised_wei);
    if (settled)
        ps_ledger_reserve(ledger, plan->amount_wei);
}
