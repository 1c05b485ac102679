#include "workflow/settle/planning.h"

#include <stdlib.h>

#include "base/files.h"
#include "engine/plan/amount.h"
#include "engine/plan/planner.h"
#include "output/bundle/audit.h"
#include "store/records/chain_state.h"
#include "store/records/generations.h"
#include "store/records/history.h"
#include "store/records/incidents.h"
#include "store/records/tally.h"
#include "workflow/chain/connection.h"
#include "workflow/chain/state.h"
#include "workflow/intake.h"
#include "workflow/settle/frozen.h"

void ps_planning_init(ps_planning *planning) {
    *planning = (ps_planning){0};
    ps_plan_init(&planning->plan);
}

void ps_planning_free(ps_planning *planning) {
    ps_plan_free(&planning->plan);
    free(planning->advice.starved_epochs);
    planning->advice = (ps_advice){0};
    ps_bundle_free(&planning->bundle);
    ps_standings_free(&planning->standings);
}

/* Tallies for the plan, and writes the audit file on the way if one is wanted. */
static ps_status tally_and_audit(ps_session *session, ps_planning *planning, uint64_t limit,
                                 const ps_vault *vault, ps_tally *tally, ps_error *error) {
    bool wanted = !planning->dry_run && planning->audit;
    if (planning->request.scores || (planning->was_frozen && !wanted))
        return PS_OK;
    ps_audit *audit = wanted ? ps_audit_create(planning->request.rule) : NULL;
    ps_pair_observer observer = ps_audit_observer(audit);
    ps_status status = ps_store_tally(session->store, planning->request.epoch, limit,
                                      planning->was_frozen ? NULL : planning->staged, planning->request.rule,
                                      vault, audit ? &observer : NULL, tally, error);
    if (status == PS_OK && audit)
        planning->bundle.audit_hash = ps_audit_write(audit, &planning->bundle.files[PS_FILE_AUDIT]);
    ps_audit_free(audit);
    return status;
}

static ps_status check_still_payable(const ps_planning *planning, const mpz_t promised_wei, ps_error *error) {
    const ps_plan *plan = &planning->plan;
    PS_TRY(ps_plan_check_epoch(&planning->chain->vault, plan->genesis, plan->epoch, error));
    ps_ledger ledger;
    ps_ledger_init(&ledger);
    ps_ledger_set(&ledger, &planning->chain->vault, promised_wei);
    ps_status status = ps_plan_check_amount(plan->amount_wei, &ledger, error);
    ps_ledger_free(&ledger);
    return status;
}

static ps_status check_recount(const ps_session *session, const ps_plan *plan, const ps_tally *tally,
                               ps_error *error) {
    if (ps_plan_rests_on(plan, tally))
        return PS_OK;
    return ps_fail(
        error, PS_FAILED,
        "the store no longer has the minutes behind the plan for %s, so audit.csv cannot be written again. "
        "Set output.audit = false to write the rest",
        ps_epoch_text(session->genesis, plan->epoch).text);
}

static ps_status recall_plan(ps_session *session, ps_planning *planning, const mpz_t promised_wei,
                             ps_error *error) {
    ps_plan *plan = &planning->plan;
    PS_TRY(ps_store_plan(session->store, planning->request.epoch, plan, error));
    PS_TRY(ps_plan_check_request(plan, &planning->request, error));
    if (!ps_vault_is_settled(&planning->chain->vault, plan->epoch))
        PS_TRY(check_still_payable(planning, promised_wei, error));
    ps_epoch_record epoch_record = {0};
    ps_tally tally = {0};
    ps_status status = ps_store_epoch_record(session->store, plan->epoch, &epoch_record, error);
    if (status == PS_OK)
        status = tally_and_audit(session, planning, epoch_record.pinned_below, &plan->vault, &tally, error);
    if (status == PS_OK && tally.games)
        status = check_recount(session, plan, &tally, error);
    ps_tally_free(&tally);
    ps_epoch_record_free(&epoch_record);
    return status;
}

static ps_status make_plan(ps_session *session, ps_planning *planning, const mpz_t promised_wei,
                           ps_error *error) {
    uint32_t epoch = planning->request.epoch;
    if (planning->replaced)
        PS_TRY(ps_check_changeable(session, planning->chain, epoch, planning->withdrawn, error));
    if (ps_store_is_pruned(session->store, epoch) && !planning->request.scores &&
        !ps_vault_is_settled(&planning->chain->vault, epoch))
        return ps_fail(
            error, PS_REFUSED,
            "the minutes of %s were pruned. Run snapshot forget --epoch %u, and ingest its telemetry again",
            ps_epoch_text(session->genesis, epoch).text, epoch);
    ps_plan old;
    ps_plan_init(&old);
    ps_tally tally = {0};
    ps_status status = planning->replaced ? ps_store_plan(session->store, epoch, &old, error) : PS_OK;
    if (status == PS_OK)
        status =
            tally_and_audit(session, planning, PS_ALL_GENERATIONS, &planning->chain->vault, &tally, error);
    if (status == PS_OK)
        status = ps_plan_make(&planning->plan, &planning->request, &planning->chain->vault, promised_wei,
                              &tally, planning->replaced ? &old : NULL, error);
    planning->standings = tally.standings;
    free(tally.games);
    ps_plan_free(&old);
    return status;
}

static ps_status check_call(ps_session *session, ps_planning *planning, const ps_call *call,
                            ps_buffer *calldata, ps_error *error) {
    const ps_settlement *settled = ps_chain_state_settlement(planning->chain, call->epoch);
    if (settled && !ps_call_equal(&settled->call, call))
        return ps_fail(error, PS_REFUSED, "%s is already settled on chain, with other figures than its plan",
                       ps_epoch_text(session->genesis, call->epoch).text);
    if (ps_vault_is_settled(&planning->chain->vault, call->epoch))
        return PS_OK;
    PS_TRY(ps_load_abi(session, error));
    if (session->node.abi.document)
        PS_TRY(ps_abi_check_fits(&session->node.abi, call, error));
    if (!ps_has_node(session) || planning->unsimulated)
        return PS_OK;
    ps_address sender;
    ps_call_encode(call, calldata);
    PS_TRY(ps_find_operator(session, &sender, error));
    return ps_node_simulate(&session->node, sender, ps_buffer_slice(calldata), &planning->gas, error);
}

static ps_status check_with_chain(ps_session *session, ps_planning *planning, ps_error *error) {
    ps_call call;
    ps_buffer calldata = {0};
    ps_call_init(&call);
    ps_plan_call(&planning->plan, &call);
    ps_status status = check_call(session, planning, &call, &calldata, error);
    ps_buffer_free(&calldata);
    ps_call_free(&call);
    return status;
}

static ps_status check_not_skipped(ps_session *session, uint32_t epoch, ps_error *error) {
    ps_epoch_record epoch_record = {0};
    ps_status status = ps_store_epoch_record(session->store, epoch, &epoch_record, error);
    if (status == PS_OK && epoch_record.skipped)
        status = ps_fail(error, PS_LATER, "it has just been discarded");
    ps_epoch_record_free(&epoch_record);
    return status;
}

/* Works from one snapshot, and changes nothing. */
static ps_status decide(ps_session *session, ps_planning *planning, ps_error *error) {
    ps_planning_free(planning);
    ps_plan_init(&planning->plan);
    PS_TRY(ps_store_align_chain_state(session->store, planning->chain, error));
    ps_staged_reseed(planning->staged, ps_store_seed(session->store), session->budget_bytes);
    if (planning->unattended)
        PS_TRY(check_not_skipped(session, planning->request.epoch, error));
    bool frozen = ps_store_has_plan(session->store, planning->request.epoch);
    planning->was_frozen = frozen && !planning->replan;
    planning->replaced = frozen && planning->replan;
    mpz_t promised_wei;
    mpz_init(promised_wei);
    ps_status status = ps_store_promised(session->store, &planning->chain->vault, planning->request.epoch,
                                         promised_wei, error);
    if (status == PS_OK)
        status = (planning->was_frozen ? recall_plan : make_plan)(session, planning, promised_wei, error);
    mpz_clear(promised_wei);
    PS_TRY(status);
    PS_TRY(check_with_chain(session, planning, error));
    return ps_find_advice(session->store, &planning->plan, &planning->staged->sources, planning->was_frozen,
                          &planning->advice, error);
}

static ps_status freeze(ps_session *session, const ps_planning *planning, ps_error *error) {
    const ps_plan *plan = &planning->plan;
    ps_plan_notes notes = planning->notes;
    notes.bundle_folder = realpath(planning->out, NULL);
    const ps_status status = ps_store_freeze(session->store, plan, planning->request.rule, &notes, error);
    free(notes.bundle_folder);
    PS_TRY(status);
    ps_store_pin_standings(session->store, plan->epoch, &planning->standings);
    PS_TRY(ps_store_end_incident(session->store, PS_EVENT_HELD, plan->epoch, error));
    return ps_journal(session, plan->epoch, planning->replaced ? "replanned" : "planned", error,
                      "%s ETH to %s, calldata hash %s", ps_eth_text(plan->amount_wei).text,
                      ps_counted(ps_plan_paid_count(plan), "game").text,
                      ps_hash_text(ps_plan_hash(plan)).text);
}

static ps_status draft_bundle(ps_planning *planning, ps_error *error) {
    ps_bundle_render(&planning->bundle, &planning->plan);
    return ps_bundle_draft(&planning->bundle, planning->out, planning->plan.epoch, error);
}

static ps_status draft_while_writing_ahead(ps_store *store, ps_planning *planning, ps_error *error) {
    ps_status written = PS_OK, drafted = PS_OK;
    ps_error draft_error;
#pragma omp parallel
    {
        /* Drafting takes memory in small pieces, which only the first thread's heap grows cheaply for. */
#pragma omp master
        drafted = draft_bundle(planning, &draft_error);
#pragma omp single nowait
        written = ps_store_write_ahead(store, error);
    }
    PS_TRY(written);
    if (drafted != PS_OK)
        *error = draft_error;
    return drafted;
}

/* Nothing is told before the draft is whole, since the run may yet fail for it. */
static ps_status draft_and_publish(ps_session *session, ps_planning *planning, ps_error *error) {
    PS_TRY(ps_folder_create(planning->out, error));
    ps_late_epochs late = {0};
    ps_status status;
    PS_CHECK(ps_publish(session, planning->staged, &late, error));
    PS_CHECK(ps_store_has_large_write(session->store)
                 ? draft_while_writing_ahead(session->store, planning, error)
                 : draft_bundle(planning, error));
    PS_CHECK(ps_record_chain_state(session, planning->chain, error));
    status = ps_tell_of_published(session, planning->staged, late,
                                  planning->was_frozen ? PS_NO_EPOCH : planning->plan.epoch, error);
done:
    free(late.epochs);
    return status;
}

static ps_status store_and_write(ps_session *session, ps_planning *planning, ps_error *error) {
    const ps_plan *plan = &planning->plan;
    bool moved;
    PS_TRY(ps_store_lock(session->store, &moved, error));
    /* Another process may have promised the same wei, or added minutes. Under the lock none can. */
    if (moved)
        PS_TRY(decide(session, planning, error));
    PS_TRY(draft_and_publish(session, planning, error));
    if (!planning->was_frozen)
        PS_TRY(freeze(session, planning, error));
    /* A crash must not leave the old calldata standing for the new plan. */
    if (planning->replaced)
        PS_TRY(ps_bundle_remove(planning->out, plan->epoch, error));
    PS_TRY(ps_store_commit(session->store, error));
    if (ps_bundle_place(&planning->bundle, error) != PS_OK)
        return ps_fail(error, PS_FAILED, "%s. The plan is frozen: run settle again to write its bundle",
                       error->message);
    return PS_OK;
}

ps_status ps_planning_run(ps_session *session, ps_planning *planning, ps_error *error) {
    PS_TRY(decide(session, planning, error));
    if (planning->dry_run)
        return PS_OK;
    ps_status status = store_and_write(session, planning, error);
    if (status != PS_OK)
        ps_bundle_free(&planning->bundle);
    return ps_store_finish(session->store, status, error);
}
