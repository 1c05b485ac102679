#include "store/records/plans.h"
#include "workflow/night/night.h"
#include "workflow/night/steps.h"

#include <stdlib.h>

#include "ingest/tables/tables.h"
#include "store/records/lists.h"
#include "workflow/outbox/sender.h"
#include "workflow/settle/planning.h"

static ps_status record_skip(ps_night *night, uint32_t epoch, const char *why, ps_error *error) {
    PS_TRY(ps_store_lock(night->session->store, NULL, error));
    if (ps_store_has_plan(night->session->store, epoch))
        return ps_fail(error, PS_LATER, "another process has just frozen it");
    PS_TRY(ps_store_discard(night->session->store, epoch, error));
    char *text = ps_format("%s is skipped: %s", ps_epoch_text(night->session->genesis, epoch).text, why);
    const ps_status status = ps_store_raise(night->session->store, PS_EVENT_SKIPPED, epoch, text, error);
    free(text);
    PS_TRY(status);
    return ps_journal(night->session, epoch, "skipped", error, "%s", why);
}

/* A dead exporter must not look like a quiet day, so an empty epoch first waits. */
static ps_status wait_or_skip(ps_night *night, uint32_t epoch, ps_error *error) {
    ps_error cause = *error;
    if (night->files_failed)
        return ps_fail(error, PS_LATER,
                       "it is not skipped while a telemetry file fails, which may be its own: %s",
                       cause.message);
    if (night->chain.vault.timestamp < ps_night_patience_ends(night, epoch))
        return ps_fail(error, PS_LATER, "it waits until %s, and is then skipped: %s",
                       ps_time_text(ps_night_patience_ends(night, epoch)).text, cause.message);
    PS_TRY(ps_store_finish(night->session->store, record_skip(night, epoch, cause.message, error), error));
    ps_tell(night->session, (ps_notice){PS_NOTICE_SKIPPED, epoch, .text = cause.message});
    return PS_OK;
}

/* `frozen` is the epoch's plan, whose bundle is to be written again, or NULL to make one. */
static ps_status plan_epoch(ps_night *night, uint32_t epoch, uint32_t sharing, ps_shortfall doubt,
                            const ps_plan *frozen, ps_error *error) {
    ps_session *session = night->session;
    ps_planning planning;
    ps_ranking scores = {0};
    ps_planning_init(&planning);
    char *weights = ps_night_path(night, night->options.weights, epoch);
    planning.request = frozen ? ps_plan_request(frozen)
                              : (ps_request){epoch,
                                             session->genesis,
                                             &night->options.sending.holds->rule,
                                             night->options.payout,
                                             NULL,
                                             *weights ? &scores : NULL,
                                             sharing};
    planning.chain = &night->chain;
    planning.staged = &(ps_staged){0};
    planning.out = night->options.out;
    planning.audit = night->options.audit;
    planning.notes = (ps_plan_notes){.file_failed = night->files_failed > 0, .shortfall = doubt};
    planning.unattended = true;
    planning.unsimulated = frozen != NULL;
    ps_status status =
        *weights && !frozen ? ps_read_weights(weights, night->options.decimal, &scores, error) : PS_OK;
    if (status == PS_OK)
        status = ps_allow_for_daily_limit(&night->chain, ps_planning_run(session, &planning, error), error);
    if (status == PS_OK && !frozen)
        ps_tell(session, (ps_notice){PS_NOTICE_PLANNED, epoch, .planning = &planning});
    free(weights);
    ps_ranking_free(&scores);
    ps_planning_free(&planning);
    return status;
}

/* Skips the epochs that have stayed empty, and counts the due ones that are not frozen, and those that are
 * ready. */
static ps_status survey_epochs(ps_night *night, uint32_t *unfrozen, uint32_t *ready, ps_error *error) {
    for (uint32_t epoch = night->range.first; epoch < night->range.end; epoch++) {
        bool due;
        PS_TRY(ps_night_is_due(night, epoch, &due, error));
        if (!due || night->epoch_status.has_plan)
            continue;
        ps_status status = ps_night_check_ready(night, epoch, &(ps_shortfall){0}, error);
        if (status == PS_NOTHING && !night->files_failed &&
            night->chain.vault.timestamp >= ps_night_patience_ends(night, epoch)) {
            PS_TRY(ps_night_absorb(night, epoch, wait_or_skip(night, epoch, error), error));
            continue;
        }
        ++*unfrozen;
        *ready += status == PS_OK;
    }
    return PS_OK;
}

ps_status ps_night_plan_due(ps_night *night, ps_error *error) {
    uint32_t unfrozen = 0, ready = 0;
    PS_TRY(survey_epochs(night, &unfrozen, &ready, error));
    if (ready > 0 && night->options.harvest) {
        ps_status status = ps_send(night->session, &night->chain, PS_GOAL_HARVEST, PS_NO_EPOCH,
                                   &night->options.sending, error);
        PS_TRY(ps_night_absorb(night, PS_NO_EPOCH, status, error));
        if (status == PS_LATER)
            return PS_OK;
    }
    for (uint32_t epoch = night->range.first; epoch < night->range.end && unfrozen > 0; epoch++) {
        bool due;
        PS_TRY(ps_night_is_due(night, epoch, &due, error));
        if (!due || night->epoch_status.has_plan)
            continue;
        ps_shortfall doubt;
        ps_status status = ps_night_check_ready(night, epoch, &doubt, error);
        status = status == PS_OK ? ps_night_check_reexports(night, epoch, error) : status;
        status = status == PS_OK ? plan_epoch(night, epoch, unfrozen, doubt, NULL, error) : status;
        status = status == PS_NOTHING ? wait_or_skip(night, epoch, error) : status;
        unfrozen -= status == PS_OK;
        PS_TRY(ps_night_absorb(night, epoch, status, error));
    }
    return PS_OK;
}

ps_status ps_night_restore_bundle(ps_night *night, uint32_t epoch, ps_error *error) {
    ps_plan plan;
    ps_plan_init(&plan);
    ps_status status = ps_store_plan(night->session->store, epoch, &plan, error);
    if (status == PS_OK && !ps_bundle_is_current(night->options.out, &plan)) {
        status = ps_store_lists(night->session->store, &plan.rule, error);
        status = status == PS_OK ? plan_epoch(night, epoch, 1, (ps_shortfall){0}, &plan, error) : status;
    }
    ps_plan_free(&plan);
    return status;
}
