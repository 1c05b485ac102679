#include "cli/commands.h"
#include "cli/settings/configure.h"
#include "store/records/chain_state.h"
#include "workflow/chain/connection.h"
#include "workflow/holds/holds.h"
#include "workflow/night/night.h"
#include "workflow/outbox/sender.h"

static ps_status deliver(ps_night *night, uint32_t epoch, ps_error *error) {
    ps_run_state *run = night->run;
    if (epoch == PS_NO_EPOCH)
        return ps_send_harvest(run, &night->chain, epoch, error);
    if (night->epoch_status.stage < PS_STAGE_SETTLED)
        PS_TRY(ps_night_restore_bundle(night, epoch, error));
    if (!ps_has_signer(run)) {
        PS_TRY(ps_check_not_held(run, &night->chain, epoch, &night->rule, error));
        ps_say(run, "%s: no signer is set, so its calldata waits to be sent.\n",
               ps_epoch_name(run, epoch).text);
        return PS_OK;
    }
    PS_TRY(ps_send_plan(run, &night->chain, epoch, &night->rule, error));
    ps_night_tell(night, epoch, "settled", "");
    return PS_OK;
}

/* Transactions from earlier runs come first, and by nonce, since none can be mined before those below it. */
static ps_status follow_up(ps_night *night, ps_string_set *followed, ps_error *error) {
    for (;;) {
        uint64_t lowest = UINT64_MAX, next = 0;
        for (ps_key key = {.kind = PS_RECORD_EPOCH}; ps_store_seek(night->run->store, &key); key.major++) {
            const ps_epoch_record *epoch_record = &night->epoch_status.epoch_record;
            PS_TRY(ps_store_epoch_status(night->run->store, &night->chain, (uint32_t)key.major,
                                         &night->epoch_status, error));
            if (ps_epoch_record_is_under_way(epoch_record, night->epoch_status.stage >= PS_STAGE_SETTLED) &&
                epoch_record->nonce < lowest &&
                !ps_string_set_find(followed, (ps_slice){(const char *)&key.major, sizeof key.major}, NULL)) {
                lowest = epoch_record->nonce;
                next = key.major;
            }
        }
        if (lowest == UINT64_MAX)
            return PS_OK;
        ps_string_set_add(followed, (ps_slice){(const char *)&next, sizeof next});
        PS_TRY(ps_store_epoch_status(night->run->store, &night->chain, (uint32_t)next, &night->epoch_status,
                                     error));
        PS_TRY(ps_night_absorb(night, (uint32_t)next, deliver(night, (uint32_t)next, error), error));
    }
}

static ps_status settle_due(ps_night *night, ps_string_set *followed, ps_error *error) {
    if (ps_has_signer(night->run))
        PS_TRY(follow_up(night, followed, error));
    PS_TRY(ps_night_plan_due(night, error));
    uint32_t behind = 0;
    for (uint64_t epoch = night->first_epoch; epoch < night->end_epoch; epoch++) {
        bool due;
        PS_TRY(ps_night_is_due(night, (uint32_t)epoch, &due, error));
        if (due && night->epoch_status.has_plan &&
            !ps_string_set_find(followed, (ps_slice){(const char *)&epoch, sizeof epoch}, NULL))
            PS_TRY(ps_night_absorb(night, (uint32_t)epoch, deliver(night, (uint32_t)epoch, error), error));
        behind += due && !ps_vault_is_settled(&night->chain.vault, (uint32_t)epoch);
    }
    ps_json_set(night->run->json, "epochs_due", ps_json_count(behind));
    ps_say(night->run, "%s still due.\n", ps_counted(behind, "epoch").text);
    ps_phrase failed = ps_counted(night->files_failed, "telemetry file");
    if (night->worst.status == PS_OK)
        return night->files_failed ? ps_fail(error, PS_BAD_INPUT, "%s failed", failed.text) : PS_OK;
    ps_phrase more = ps_phrase_of(night->files_failed ? ", and %s failed" : "%.0s", failed.text);
    return ps_fail(error, night->worst.status, "%s. The lag is %s%s", night->worst.message,
                   ps_counted(behind, "epoch").text, more.text);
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
    PS_TRY(ps_chain_state_latest(run, &night->chain, error));
    PS_TRY(ps_commit_chain_state(run, &night->chain, error));
    PS_TRY(ps_night_schedule(night, error));
    PS_TRY(ps_night_check_inputs(night, error));
    PS_TRY(ps_night_ingest(night, error));
    ps_say(run, "Read %s from %s: %s rejected.\n", ps_counted(night->counts.rows, "row").text,
           ps_counted(night->files_read, "new file").text, ps_grouped(night->counts.rejected).text);
    ps_json_set(run->json, "input", ps_counts_json(&night->counts));
    ps_json_set(run->json, "events", json_array());
    /* The node keeps state for minutes only, and ingest may have taken longer. */
    if (night->files_read > 0 && ps_has_node(run))
        PS_TRY(ps_sync_store(run, &night->chain, error));
    ps_string_set followed = {0};
    ps_status status = settle_due(night, &followed, error);
    ps_string_set_free(&followed);
    return status;
}

ps_status ps_command_nightly(ps_run_state *run, ps_error *error) {
    PS_TRY(check_settings(run, error));
    PS_TRY(ps_lock_run(run, error));
    ps_night night = {.run = run};
    ps_chain_state_init(&night.chain);
    ps_payout_init(&night.payout);
    ps_epoch_status_init(&night.epoch_status);
    ps_status status = work(&night, error);
    ps_error writing;
    if (ps_night_write_metrics(&night, status, &writing) != PS_OK)
        ps_alarm(run, "metrics.file: %s", writing.message);
    ps_epoch_status_free(&night.epoch_status);
    ps_intake_free(&night.intake);
    ps_payout_free(&night.payout);
    ps_rule_free(&night.rule);
    ps_chain_state_free(&night.chain);
    return status;
}
