#include "output/bundle/manifest.h"

#include <inttypes.h>

#include "engine/rule/rule.h"
#include "engine/vault/vault_json.h"

json_t *ps_ledger_json(const ps_ledger *ledger) {
    return json_pack("{so so so so so}", "balance", ps_json_big(ledger->balance_wei), "reserved",
                     ps_json_big(ledger->reserved_wei), "unallocated", ps_json_big(ledger->unallocated_wei),
                     "promised", ps_json_big(ledger->promised_wei), "free", ps_json_big(ledger->free_wei));
}

json_t *ps_plan_ledger_json(const ps_plan *plan) {
    json_t *both = json_object();
    ps_ledger ledger;
    ps_ledger_init(&ledger);
    for (int settled = 0; settled <= 1; settled++) {
        ps_plan_ledger(plan, settled, &ledger);
        ps_json_set(both, settled ? "after" : "before", ps_ledger_json(&ledger));
    }
    ps_ledger_free(&ledger);
    return both;
}

json_t *ps_rule_json(const ps_rule *rule) {
    json_t *object = json_pack("{si}", "version", PS_RULE_VERSION + ps_rule_is_fair(rule)),
           *excluded = json_array();
    for (size_t i = 0; i < PS_RULE_NUMBERS; i++)
        ps_json_set(object, ps_rule_numbers[i].name, ps_json_count(ps_rule_get(rule, i)));
    ps_json_set(object, "pay_hidden", json_boolean(rule->pay_hidden));
    ps_json_set(object, "count_self_play", json_boolean(rule->count_self_play));
    for (size_t i = 0; i < rule->excluded_game_count; i++)
        ps_json_push(excluded, ps_json_count(rule->excluded_games[i]));
    ps_json_set(object, "excluded_games", excluded);
    /* Only sizes: even a digest would let anyone test a guess at a short list. */
    ps_json_set(object, "excluded_players", ps_json_count(rule->excluded_players.size));
    ps_json_set(object, "eligible_players",
                rule->needs_eligibility ? ps_json_count(rule->eligible_players.size) : json_null());
    if (ps_rule_is_fair(rule))
        json_object_update_new(
            object,
            json_pack("{sb si si so}", "share_minutes", rule->share_minutes, "newcomer_bps",
                      (int)ps_rule_newcomer_bps(rule), "proven_days", (int)rule->proven_days,
                      "proven_players",
                      rule->has_proven_list ? ps_json_count(rule->proven_players.size) : json_null()));
    return object;
}

static json_t *points_json(uint64_t points) {
    return json_string(ps_phrase_of("%" PRIu64, points).text);
}

json_t *ps_newcomers_json(const ps_plan *plan) {
    static const char *const steps[] = {"unlimited", "limited", "nobody_proven", "too_little_history"};
    if (!ps_rule_is_fair(&plan->rule) || plan->own_scores)
        return json_null();
    const ps_newcomers all = ps_find_newcomers(&plan->ranking, &plan->rule);
    return json_pack("{ss si so so so so}", "step", steps[all.step], "history_epochs",
                     (int)plan->ranking.history_epochs, "proven_points", points_json(all.proven_points),
                     "newcomer_points", points_json(all.newcomer_points), "allowed_points",
                     points_json(all.allowed_points), "removed_points", points_json(all.removed_points));
}

json_t *ps_hours_json(const uint64_t by_hour[PS_EPOCH_HOURS]) {
    json_t *list = json_array();
    for (size_t hour = 0; hour < PS_EPOCH_HOURS; hour++)
        ps_json_push(list, ps_json_count(by_hour[hour]));
    return list;
}

json_t *ps_manifest_json(const ps_plan *plan) {
    const ps_payout *payout = &plan->payout;
    json_t *manifest =
        json_pack("{si sI sI ss so so so}", "format",
                  ps_rule_is_fair(&plan->rule) ? PS_FAIR_BUNDLE_FORMAT : PS_CLASSIC_BUNDLE_FORMAT, "epoch",
                  (json_int_t)plan->epoch, "genesis", (json_int_t)plan->genesis, "scores",
                  plan->own_scores ? "weights" : "telemetry", "amount", ps_json_big(plan->amount_wei),
                  "total_weight", ps_json_big(plan->total_weight), "dust", ps_json_big(plan->dust_wei));
    ps_json_set(manifest, "rule", ps_rule_json(&plan->rule));
    if (ps_rule_is_fair(&plan->rule))
        ps_json_set(manifest, "newcomers", ps_newcomers_json(plan));
    ps_json_set(manifest, "payout",
                json_pack("{so si so}", "keep", ps_json_big(payout->keep_wei), "bps", (int)payout->bps, "max",
                          payout->has_max ? ps_json_big(payout->max_wei) : json_null()));
    ps_json_set(manifest, "ledger", ps_plan_ledger_json(plan));
    ps_json_set(manifest, "players", ps_json_count(plan->players));
    ps_json_set(manifest, "minutes_by_hour", ps_hours_json(plan->minutes_by_hour));
    ps_json_set(manifest, "vault", ps_vault_to_json(&plan->vault));
    return manifest;
}
