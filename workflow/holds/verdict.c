#include "workflow/holds/verdict.h"

#include <stdlib.h>

#include "chain/signing/signature.h"

void ps_hold_options_init(ps_hold_options *options) {
    *options = (ps_hold_options){0};
    mpz_init(options->above_wei);
}

void ps_hold_options_free(ps_hold_options *options) {
    ps_rule_free(&options->rule);
    mpz_clear(options->above_wei);
    free(options->approvers);
}

/* Goes through the earlier epochs from the oldest, leaving out those that depart and that nobody has
 * accepted. Otherwise a farm would be held on its first night only. */
static void compare_with_usual(const ps_hold_facts *facts, ps_anomaly_limits limits, ps_holds *holds) {
    ps_plan usual[PS_RECENT_EPOCHS]; /* Shallow copies. */
    size_t taken = 0;
    for (size_t i = facts->earlier_count; i-- > 0;) {
        ps_holds own = {0};
        if (taken >= PS_RECENT_EPOCHS && !facts->earlier[i].accepted)
            ps_find_anomalies(&facts->earlier[i].play, usual, limits, &own);
        if (own.count == 0)
            usual[taken++ % PS_RECENT_EPOCHS] = facts->earlier[i].play;
        free(own.items);
    }
    if (taken >= PS_RECENT_EPOCHS)
        ps_find_anomalies(facts->plan, usual, limits, holds);
}

ps_hash ps_circumstances(const ps_rule *rule, bool check_failed) {
    const ps_hash digest = ps_rule_digest(rule);
    return check_failed ? ps_keccak(&digest, sizeof digest) : digest;
}

ps_approval_terms ps_terms_of(const ps_plan *plan, const ps_approval *approval) {
    return (ps_approval_terms){
        plan->vault.chain_id, plan->vault.contract,
        plan->epoch,          ps_plan_hash(plan),
        approval->deadline,   !ps_hash_equal(approval->rule_digest, ps_rule_digest(&plan->rule)),
        approval->rule_digest};
}

bool ps_is_by_approver(const ps_hold_options *options, const ps_approval_terms *terms,
                       const uint8_t *signature, ps_address *signer) {
    *signer = (ps_address){{0}};
    if (!ps_recover_signer(ps_approval_digest(terms), signature, signer))
        return false;
    for (size_t i = 0; i < options->approver_count; i++)
        if (ps_address_equal(options->approvers[i], *signer))
            return true;
    return false;
}

ps_approval_state ps_judge_signature(const ps_plan *plan, const ps_approval *approval,
                                     const ps_hold_options *options) {
    if (!approval->deadline)
        return PS_APPROVAL_NONE;
    const ps_approval_terms terms = ps_terms_of(plan, approval);
    ps_address signer;
    if (!ps_hash_equal(terms.calldata_hash, approval->calldata_hash))
        return PS_APPROVAL_OF_OTHER_PLAN;
    return options->approver_count && !ps_is_by_approver(options, &terms, approval->signature, &signer)
               ? PS_APPROVAL_BY_STRANGER
               : PS_APPROVAL_VALID;
}

static ps_approval_state judge_approval(const ps_hold_facts *facts, const ps_hold_options *options,
                                        bool rule_changed) {
    const ps_approval *approval = &facts->record->approval;
    const ps_approval_state state = ps_judge_signature(facts->plan, approval, options);
    if (state != PS_APPROVAL_VALID)
        return state;
    if (facts->chain_time > approval->deadline)
        return PS_APPROVAL_EXPIRED;
    /* A farm that is found after the approval, or a check that fails after it, must hold the plan again. */
    if (ps_hash_equal(ps_circumstances(&options->rule, true), approval->rule_digest))
        return PS_APPROVAL_VALID;
    if (rule_changed && !ps_hash_equal(ps_circumstances(&options->rule, false), approval->rule_digest))
        return PS_APPROVAL_UNDER_OTHER_RULE;
    return facts->check_failed ? PS_APPROVAL_BEFORE_FAILURE : PS_APPROVAL_VALID;
}

static void hold_if(bool condition, ps_hold_kind kind, ps_holds *holds) {
    if (condition)
        ps_holds_add(holds, (ps_hold){.kind = kind});
}

ps_verdict ps_judge(const ps_hold_facts *facts, const ps_hold_options *options) {
    const ps_plan *plan = facts->plan;
    const bool rule_changed = !ps_hash_equal(ps_rule_digest(&plan->rule), ps_rule_digest(&options->rule));
    ps_verdict verdict = {.approval = judge_approval(facts, options, rule_changed),
                          .check_failed = facts->check_failed};
    const ps_shortfall shortfall = facts->record->notes.shortfall;
    if (facts->alarm.state)
        ps_holds_add(&verdict.holds, (ps_hold){PS_HOLD_ALARM, .subject = facts->alarm.epoch});
    hold_if((facts->record->first_plan || !facts->has_precedent) && options->first_plan, PS_HOLD_FIRST_PLAN,
            &verdict.holds);
    hold_if(options->has_above && mpz_cmp(plan->amount_wei, options->above_wei) > 0, PS_HOLD_LARGE_AMOUNT,
            &verdict.holds);
    hold_if(plan->ranking.cap_unmet, PS_HOLD_CAP_UNMET, &verdict.holds);
    hold_if(facts->record->notes.file_failed, PS_HOLD_FILE_FAILED, &verdict.holds);
    hold_if(rule_changed, PS_HOLD_RULE_CHANGED, &verdict.holds);
    if (ps_notes_name_reexport(&facts->record->notes)) {
        verdict.reexported_file = ps_phrase_of("%s", facts->record->notes.reexported_file);
        ps_holds_add(&verdict.holds, (ps_hold){.kind = PS_HOLD_REEXPORTED});
    }
    hold_if(facts->check_failed, PS_HOLD_CHECK_FAILED, &verdict.holds);
    if (shortfall.minutes)
        ps_holds_add(&verdict.holds, (ps_hold){PS_HOLD_ENDS_EARLY, shortfall.minutes, shortfall.players,
                                               shortfall.usual_players});
    /* The operator's own scores say nothing of minutes. */
    compare_with_usual(facts,
                       plan->own_scores ? (ps_anomaly_limits){.leap_bps = options->limits.leap_bps,
                                                              .shift_bps = options->limits.shift_bps}
                                        : options->limits,
                       &verdict.holds);
    return verdict;
}

bool ps_verdict_is_held(const ps_verdict *verdict) {
    return verdict->holds.count > 0 &&
           (verdict->approval != PS_APPROVAL_VALID || verdict->holds.items[0].kind == PS_HOLD_ALARM);
}
