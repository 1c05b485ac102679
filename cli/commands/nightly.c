#include <stdlib.h>

#include "cli/advice.h"
#include "cli/commands.h"
#include "cli/configure.h"
#include "cli/connection.h"
#include "cli/holds.h"
#include "cli/nightly/night.h"
#include "cli/sending/sender.h"
#include "engine/amount.h"
#include "ingest/tables.h"

static void tell(ps_night *night, uint32_t epoch, const char *state, const char *detail) {
    ps_run_state *run = night->run;
    ps_say(run, "%s: %s%s", epoch == PS_NO_EPOCH ? "harvest" : ps_epoch_name(run, epoch).text, state,
           *detail ? ": " : "");
    ps_add_printable(&run->text, ps_slice_of(detail), SIZE_MAX);
    ps_say(run, "\n");
    ps_json_push(json_object_get(run->json, "events"),
                 json_pack("{so ss so}", "epoch", epoch == PS_NO_EPOCH ? json_null() : ps_json_count(epoch),
                           "event", state, "detail", ps_json_text(detail)));
}

/* What befalls one epoch does not stop the others. Only a fault of the machine or of the settings ends the
 * run. */
static ps_status absorb(ps_night *night, uint32_t epoch, ps_status status, ps_error *error) {
    if (status == PS_OK || status == PS_FAILED || status == PS_USAGE)
        return status;
    const char *state = status != PS_LATER                                              ? "refused"
                        : ps_slice_starts(ps_slice_of(error->message), PS_HELD_MESSAGE) ? "held"
                                                                                        : "waiting";
    ps_error cause = *error;
    tell(night, epoch, state, cause.message);
    PS_TRY(ps_journal_alone(night->run, epoch, state, cause.message, error));
    if (night->worst.status == PS_OK || (night->worst.status == PS_LATER && status != PS_LATER)) {
        night->worst = cause;
        ps_error_locate(&night->worst, "%s",
                        epoch == PS_NO_EPOCH ? "harvest" : ps_epoch_name(night->run, epoch).text);
    }
    return PS_OK;
}

static ps_status record_skip(ps_night *night, uint32_t epoch, const char *why, ps_error *error) {
    PS_TRY(ps_store_lock(night->run->store, NULL, error));
    if (ps_store_has_plan(night->run->store, epoch))
        return ps_fail(error, PS_LATER, "another process has just frozen it");
    ps_store_discard(night->run->store, epoch);
    return ps_journal(night->run, epoch, "skipped", error, "%s", why);
}

static int64_t skip_time(const ps_night *night, uint32_t epoch) {
    return ps_epoch_start(night->run->genesis,
                          epoch + 1 +
                              (uint32_t)ps_setting_number(&night->run->settings, PS_NIGHTLY_EMPTY_DAYS));
}

/* A dead exporter must not look like a quiet day, so an empty epoch first waits. */
static ps_status wait_or_skip(ps_night *night, uint32_t epoch, ps_error *error) {
    ps_error cause = *error;
    if (night->view.vault.timestamp < skip_time(night, epoch))
        return ps_fail(error, PS_LATER, "it waits until %s, and is then skipped: %s",
                       ps_time_text(skip_time(night, epoch)).text, cause.message);
    if (night->files_failed)
        return ps_fail(error, PS_LATER,
                       "it is not skipped while a telemetry file fails, which may be its own: %s",
                       cause.message);
    PS_TRY(ps_store_finish(night->run->store, record_skip(night, epoch, cause.message, error), error));
    ps_alarm(night->run, "%s is skipped: %s", ps_epoch_name(night->run, epoch).text, cause.message);
    tell(night, epoch, "skipped", cause.message);
    return PS_OK;
}

/* `frozen` is the epoch's plan, whose bundle is to be written again, or NULL to make one. */
static ps_status plan_epoch(ps_night *night, uint32_t epoch, uint32_t sharing, const ps_plan *frozen,
                            ps_error *error) {
    ps_run_state *run = night->run;
    ps_planning planning;
    ps_ranking scores = {0};
    ps_planning_init(&planning);
    char *weights = ps_night_path(night, PS_NIGHTLY_WEIGHTS, epoch);
    planning.request = frozen ? ps_plan_request(frozen)
                              : (ps_request){epoch,          run->genesis, &night->rule,
                                             &night->payout, NULL,         *weights ? &scores : NULL,
                                             sharing};
    planning.view = &night->view;
    planning.staged = &(ps_staged){0};
    planning.out = ps_option_or(run, PS_OPT_OUT, "out");
    planning.file_failed = night->files_failed > 0;
    planning.unattended = true;
    planning.unsimulated = frozen != NULL;
    ps_status status = *weights && !frozen
                           ? ps_read_weights(weights, ps_configure_decimal(&run->settings), &scores, error)
                           : PS_OK;
    if (status == PS_OK)
        status = ps_allow_for_daily_limit(&night->view, ps_planning_run(run, &planning, error), error);
    if (status == PS_OK && !frozen) {
        tell(night, epoch, "planned",
             ps_phrase_of("%s ETH to %s, in %s", ps_eth_text(planning.plan.amount_wei).text,
                          ps_counted(ps_plan_paid_count(&planning.plan), "game").text, planning.bundle.path)
                 .text);
        status = ps_advise_on_plan(run, &planning, error);
    }
    free(weights);
    ps_ranking_free(&scores);
    ps_planning_free(&planning);
    return status;
}

/* Skips the epochs that have stayed empty, and counts the due ones that are not frozen, and those that are
 * ready. */
static ps_status survey_epochs(ps_night *night, uint32_t *unfrozen, uint32_t *ready, ps_error *error) {
    for (uint32_t epoch = night->first_epoch; epoch < night->end_epoch; epoch++) {
        bool due;
        PS_TRY(ps_night_is_due(night, epoch, &due, error));
        if (!due || night->book.has_plan)
            continue;
        ps_status status = ps_night_check_ready(night, epoch, error);
        if (status == PS_NOTHING && !night->files_failed &&
            night->view.vault.timestamp >= skip_time(night, epoch)) {
            PS_TRY(absorb(night, epoch, wait_or_skip(night, epoch, error), error));
            continue;
        }
        ++*unfrozen;
        *ready += status == PS_OK;
    }
    return PS_OK;
}

static ps_status plan_due(ps_night *night, ps_error *error) {
    uint32_t unfrozen = 0, ready = 0;
    PS_TRY(survey_epochs(night, &unfrozen, &ready, error));
    if (ready > 0 && ps_setting_flag(&night->run->settings, PS_NIGHTLY_HARVEST)) {
        ps_status status = ps_send_harvest(night->run, &night->view, PS_NO_EPOCH, error);
        PS_TRY(absorb(night, PS_NO_EPOCH, status, error));
        if (status == PS_LATER)
            return PS_OK;
    }
    for (uint32_t epoch = night->first_epoch; epoch < night->end_epoch && unfrozen > 0; epoch++) {
        bool due;
        PS_TRY(ps_night_is_due(night, epoch, &due, error));
        if (!due || night->book.has_plan)
            continue;
        ps_status status = ps_night_check_ready(night, epoch, error);
        status = status == PS_OK ? plan_epoch(night, epoch, unfrozen, NULL, error) : status;
        status = status == PS_NOTHING ? wait_or_skip(night, epoch, error) : status;
        unfrozen -= status == PS_OK;
        PS_TRY(absorb(night, epoch, status, error));
    }
    return PS_OK;
}

/* A run that was killed just after freezing has left none. */
static ps_status restore_bundle(ps_night *night, uint32_t epoch, ps_error *error) {
    ps_plan plan;
    ps_plan_init(&plan);
    ps_status status = ps_store_plan(night->run->store, epoch, &plan, error);
    if (status == PS_OK && !ps_bundle_is_current(ps_option_or(night->run, PS_OPT_OUT, "out"), &plan)) {
        status = ps_store_lists(night->run->store, &plan.rule, error);
        status = status == PS_OK ? plan_epoch(night, epoch, 1, &plan, error) : status;
    }
    ps_plan_free(&plan);
    return status;
}

static ps_status deliver(ps_night *night, uint32_t epoch, ps_error *error) {
    ps_run_state *run = night->run;
    if (epoch == PS_NO_EPOCH)
        return ps_send_harvest(run, &night->view, epoch, error);
    if (night->book.stage < PS_STAGE_SETTLED)
        PS_TRY(restore_bundle(night, epoch, error));
    if (!ps_has_signer(run))
        return ps_check_not_held(run, &night->view, epoch, &night->rule, error);
    PS_TRY(ps_send_plan(run, &night->view, epoch, &night->rule, error));
    tell(night, epoch, "settled", "");
    return PS_OK;
}

/* Transactions from earlier runs come first, and by nonce, since none can be mined before those below it. */
static ps_status follow_up(ps_night *night, ps_string_set *followed, ps_error *error) {
    for (;;) {
        uint64_t lowest = UINT64_MAX, next = 0;
        for (ps_key key = {.kind = PS_RECORD_STANDING}; ps_store_seek(night->run->store, &key); key.major++) {
            const ps_standing *standing = &night->book.standing;
            PS_TRY(ps_store_book(night->run->store, &night->view, (uint32_t)key.major, &night->book, error));
            if (ps_standing_is_under_way(standing, night->book.stage >= PS_STAGE_SETTLED) &&
                standing->nonce < lowest &&
                !ps_string_set_find(followed, (ps_slice){(const char *)&key.major, sizeof key.major}, NULL)) {
                lowest = standing->nonce;
                next = key.major;
            }
        }
        if (lowest == UINT64_MAX)
            return PS_OK;
        ps_string_set_add(followed, (ps_slice){(const char *)&next, sizeof next});
        PS_TRY(ps_store_book(night->run->store, &night->view, (uint32_t)next, &night->book, error));
        PS_TRY(absorb(night, (uint32_t)next, deliver(night, (uint32_t)next, error), error));
    }
}

static ps_status settle_due(ps_night *night, ps_string_set *followed, ps_error *error) {
    if (ps_has_signer(night->run))
        PS_TRY(follow_up(night, followed, error));
    PS_TRY(plan_due(night, error));
    uint32_t behind = 0;
    for (uint64_t epoch = night->first_epoch; epoch < night->end_epoch; epoch++) {
        bool due;
        PS_TRY(ps_night_is_due(night, (uint32_t)epoch, &due, error));
        if (due && night->book.has_plan &&
            !ps_string_set_find(followed, (ps_slice){(const char *)&epoch, sizeof epoch}, NULL))
            PS_TRY(absorb(night, (uint32_t)epoch, deliver(night, (uint32_t)epoch, error), error));
        behind += due && !ps_vault_is_settled(&night->view.vault, (uint32_t)epoch);
    }
    ps_json_set(night->run->json, "epochs_due", ps_json_count(behind));
    ps_say(night->run, "%s still due.\n", ps_counted(behind, "epoch").text);
    if (night->worst.status != PS_OK)
        return ps_fail(error, night->worst.status, "%s. The lag is %s", night->worst.message,
                       ps_counted(behind, "epoch").text);
    return night->files_failed ? ps_fail(error, PS_BAD_INPUT, "%s failed",
                                         ps_counted(night->files_failed, "telemetry file").text)
                               : PS_OK;
}

static ps_status check_settings(const ps_run_state *run, ps_error *error) {
    if (ps_has_signer(run) && !ps_setting_given(&run->settings, PS_APPROVAL_ABOVE))
        return ps_fail(
            error, PS_USAGE,
            "with a signer, set approval.above: the amount above which a plan waits for a person, or none");
    if (ps_has_signer(run) && !ps_has_node(run))
        return ps_fail(error, PS_USAGE, "a signer needs chain.rpc, and no --state");
    if (!ps_has_signer(run) && ps_setting_flag(&run->settings, PS_NIGHTLY_HARVEST))
        return ps_fail(error, PS_USAGE, "nightly.harvest needs signer.rpc or signer.command");
    if (!ps_has_node(run) && !ps_given(run, PS_OPT_STATE))
        return ps_fail(error, PS_USAGE,
                       "nightly needs the vault's current state. Set chain.rpc, or give --state FILE");
    return PS_OK;
}

static ps_status work(ps_night *night, ps_error *error) {
    ps_run_state *run = night->run;
    ps_configure_payout(&run->settings, &night->payout);
    PS_TRY(ps_configure_rule(&run->settings, &night->rule, error));
    PS_TRY(ps_open_store(run, true, error));
    PS_TRY(ps_intake_prepare(run, &night->intake, error));
    PS_TRY(ps_view_latest(run, &night->view, error));
    PS_TRY(ps_commit_view(run, &night->view, error));
    PS_TRY(ps_night_schedule(night, error));
    PS_TRY(ps_night_check_inputs(night, error));
    PS_TRY(ps_night_ingest(night, error));
    ps_say(run, "Read %s from %s: %s rejected.\n", ps_counted(night->counts.rows, "row").text,
           ps_counted(night->files_read, "new file").text, ps_grouped(night->counts.rejected).text);
    ps_json_set(run->json, "input", ps_counts_json(&night->counts));
    ps_json_set(run->json, "events", json_array());
    /* The node keeps state for minutes only, and ingest may have taken longer. */
    if (night->files_read > 0 && ps_has_node(run))
        PS_TRY(ps_sync_store(run, &night->view, error));
    ps_string_set followed = {0};
    ps_status status = settle_due(night, &followed, error);
    ps_string_set_free(&followed);
    return status;
}

ps_status ps_command_nightly(ps_run_state *run, ps_error *error) {
    PS_TRY(check_settings(run, error));
    PS_TRY(ps_lock_run(run, error));
    ps_night night = {.run = run};
    ps_view_init(&night.view);
    ps_payout_init(&night.payout);
    ps_book_init(&night.book);
    ps_status status = work(&night, error);
    ps_error writing;
    if (ps_night_write_metrics(&night, status, &writing) != PS_OK)
        ps_alarm(run, "metrics.file: %s", writing.message);
    ps_book_free(&night.book);
    ps_intake_free(&night.intake);
    ps_payout_free(&night.payout);
    ps_rule_free(&night.rule);
    ps_view_free(&night.view);
    return status;
}
