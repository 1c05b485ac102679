#include "workflow/holds/holds.h"

#include <stdlib.h>
#include <string.h>

#include "chain/signing/signature.h"
#include "engine/plan/amount.h"
#include "engine/plan/anomaly.h"
#include "store/records/generations.h"
#include "store/records/plans.h"

enum { MOST_EARLIER = 4 * PS_RECENT_EPOCHS };

/* An epoch's play, from its plan or else from its minutes; it has no players if it says nothing of usual
 * play. */
static ps_status load_play(ps_run_state *run, const ps_plan *judged, const ps_rule *rule, uint32_t epoch,
                           ps_plan *play, bool *approved, ps_error *error) {
    ps_epoch_record epoch_record = {0};
    ps_tally tally = {0};
    ps_status status = ps_store_epoch_record(run->store, epoch, &epoch_record, error);
    if (status == PS_OK && ps_store_has_plan(run->store, epoch)) {
        status = ps_store_plan(run->store, epoch, play, error);
    } else if (status == PS_OK && !epoch_record.skipped && !ps_store_is_pruned(run->store, epoch)) {
        status = ps_store_tally(run->store, epoch, PS_ALL_GENERATIONS, NULL, rule, &judged->vault, NULL,
                                &tally, error);
        ps_rank_tally(&play->ranking, &tally, rule, &judged->vault);
        play->players = tally.players;
        memcpy(play->minutes_by_hour, tally.minutes_by_hour, sizeof tally.minutes_by_hour);
    }
    *approved = epoch_record.approval.deadline != 0;
    free(tally.games);
    ps_epoch_record_free(&epoch_record);
    return status;
}

/* Goes through the earlier epochs from the oldest, leaving out those that depart and that nobody has
 * accepted. Otherwise a farm would be held on its first night only. */
static void compare_with_usual(const ps_plan *plan, const ps_plan *earlier, const bool *accepted,
                               size_t count, ps_anomaly_limits limits, ps_buffer *reasons) {
    ps_plan usual[PS_RECENT_EPOCHS]; /* Shallow copies. */
    size_t taken = 0;
    while (count-- > 0) {
        ps_buffer own = {0};
        if (taken >= PS_RECENT_EPOCHS && !accepted[count])
            ps_find_anomalies(&earlier[count], usual, limits, &own);
        if (own.size == 0)
            usual[taken++ % PS_RECENT_EPOCHS] = earlier[count];
        ps_buffer_free(&own);
    }
    if (taken >= PS_RECENT_EPOCHS)
        ps_find_anomalies(plan, usual, limits, reasons);
}

static ps_status add_anomalies(ps_run_state *run, const ps_chain_state *chain, const ps_plan *plan,
                               const ps_rule *rule, ps_buffer *reasons, ps_error *error) {
    const ps_settings *settings = &run->settings;
    ps_plan earlier[MOST_EARLIER]; /* The latest first. */
    bool accepted[MOST_EARLIER];
    size_t known, count = 0, accepted_count = 0;
    uint32_t *epochs = ps_store_epochs(run->store, &known);
    ps_status status = PS_OK;
    while (known-- > 0 && count < MOST_EARLIER && accepted_count < PS_RECENT_EPOCHS && status == PS_OK &&
           !plan->own_scores) {
        bool approved = false;
        ps_plan_init(&earlier[count]);
        if (epochs[known] < plan->epoch)
            status = load_play(run, plan, rule, epochs[known], &earlier[count], &approved, error);
        accepted[count] = approved || ps_vault_is_settled(&chain->vault, epochs[known]);
        if (status == PS_OK && earlier[count].players > 0)
            accepted_count += accepted[count++];
        else
            ps_plan_free(&earlier[count]);
    }
    compare_with_usual(plan, earlier, accepted, count,
                       (ps_anomaly_limits){ps_setting_number(settings, PS_APPROVAL_HOUR_MINUTES),
                                           ps_setting_number(settings, PS_APPROVAL_TOTAL_FACTOR),
                                           ps_setting_number(settings, PS_APPROVAL_LEAP_BPS)},
                       reasons);
    while (count > 0)
        ps_plan_free(&earlier[--count]);
    free(epochs);
    return status;
}

static void add_plain_reasons(const ps_run_state *run, const ps_plan *plan,
                              const ps_epoch_record *epoch_record, ps_buffer *reasons) {
    mpz_t above_wei;
    mpz_init(above_wei);
    if (epoch_record->first_plan && ps_setting_flag(&run->settings, PS_APPROVAL_FIRST_PLAN))
        ps_buffer_add_text(reasons, "; it is this store's first plan (approval.first_plan)");
    if (ps_setting_amount(&run->settings, PS_APPROVAL_ABOVE, above_wei) &&
        mpz_cmp(plan->amount_wei, above_wei) > 0)
        ps_buffer_printf(reasons, "; its %s ETH are above approval.above",
                         ps_eth_text(plan->amount_wei).text);
    if (plan->ranking.cap_unmet)
        ps_buffer_add_text(reasons, "; rule.max_share_bps cannot be met");
    if (epoch_record->file_failed)
        ps_buffer_add_text(reasons, "; a telemetry file failed when it was made");
    mpz_clear(above_wei);
}

ps_approval_terms ps_terms_of(const ps_plan *plan, int64_t deadline) {
    return (ps_approval_terms){plan->vault.chain_id, plan->vault.contract, plan->epoch, ps_plan_hash(plan),
                               deadline};
}

bool ps_is_by_approver(const ps_run_state *run, const ps_approval_terms *terms, const uint8_t *signature,
                       ps_address *signer) {
    ps_address approver;
    *signer = (ps_address){{0}};
    if (!ps_recover_signer(ps_approval_digest(terms), signature, signer))
        return false;
    for (ps_slice rest = ps_slice_of(ps_setting_text(&run->settings, PS_APPROVAL_APPROVERS)), item;
         ps_slice_split(&rest, ',', &item);)
        if (ps_address_parse(ps_trim(item), &approver) && ps_address_equal(approver, *signer))
            return true;
    return false;
}

static const char *fault_of(const ps_run_state *run, const ps_chain_state *chain, const ps_plan *plan,
                            const ps_approval *approval, bool rule_unseen) {
    ps_approval_terms terms = ps_terms_of(plan, approval->deadline);
    ps_address signer;
    if (!ps_hash_equal(terms.calldata_hash, approval->calldata_hash))
        return "is for another plan";
    if (chain->vault.timestamp > approval->deadline)
        return "has expired";
    if (ps_setting_given(&run->settings, PS_APPROVAL_APPROVERS) &&
        !ps_is_by_approver(run, &terms, approval->signature, &signer))
        return "is not signed by one of approval.approvers";
    return rule_unseen ? "was given under another rule than is set now" : NULL;
}

ps_status ps_judge(ps_run_state *run, const ps_chain_state *chain, const ps_plan *plan, const ps_rule *rule,
                   ps_verdict *verdict, ps_error *error) {
    ps_epoch_record epoch_record = {0};
    ps_buffer changes = {0}, encoded = {0};
    ps_status status = ps_store_epoch_record(run->store, plan->epoch, &epoch_record, error);
    add_plain_reasons(run, plan, &epoch_record, &verdict->reasons);
    ps_rule_differences(&plan->rule, rule, &changes);
    if (changes.size)
        ps_buffer_printf(
            &verdict->reasons, "; its rule is no longer the one that is set (%s%s)", changes.data + 2,
            ps_has_settings_file(run) ? "" : "; no settings file was found, so is --config missing?");
    if (status == PS_OK)
        status = add_anomalies(run, chain, plan, rule, &verdict->reasons, error);
    ps_encode(ps_rule_codec, rule, &encoded);
    verdict->rule_digest = ps_keccak(encoded.data, encoded.size);
    if (epoch_record.approval.deadline) {
        /* A farm that is found after the approval must hold the plan again. */
        verdict->void_because =
            fault_of(run, chain, plan, &epoch_record.approval,
                     changes.size && !ps_hash_equal(verdict->rule_digest, epoch_record.approval.rule_digest));
        verdict->approved = !verdict->void_because;
    }
    ps_buffer_free(&encoded);
    ps_buffer_free(&changes);
    ps_epoch_record_free(&epoch_record);
    return status;
}

ps_status ps_check_not_held(ps_run_state *run, const ps_chain_state *chain, uint32_t epoch,
                            const ps_rule *rule, ps_error *error) {
    ps_plan plan;
    ps_verdict verdict = {0};
    ps_plan_init(&plan);
    ps_status status = ps_store_plan(run->store, epoch, &plan, error);
    if (status == PS_OK)
        status = ps_judge(run, chain, &plan, rule, &verdict, error);
    if (status == PS_OK && verdict.reasons.size && !verdict.approved)
        status = ps_fail(
            error, PS_LATER,
            PS_HELD_MESSAGE
            ":%s%s%s. Look at it with approve --dry-run --epoch %u; then approve, replan or discard it",
            verdict.reasons.data + 1, verdict.void_because ? "; and its approval " : "",
            verdict.void_because ? verdict.void_because : "", epoch);
    ps_buffer_free(&verdict.reasons);
    ps_plan_free(&plan);
    return status;
}
