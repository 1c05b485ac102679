#include "workflow/night/night.h"

#include <stdlib.h>

#include "store/records/chain_state.h"
#include "workflow/chain/connection.h"
#include "workflow/chain/state.h"
#include "workflow/chain/watch.h"
#include "workflow/holds/holds.h"
#include "workflow/night/steps.h"
#include "workflow/outbox/outbox.h"
#include "workflow/rewards/claims.h"

void ps_night_init(ps_night *night) {
    *night = (ps_night){0};
    ps_chain_state_init(&night->chain);
    ps_epoch_status_init(&night->epoch_status);
}

void ps_night_free(ps_night *night) {
    ps_incidents_free(&night->found);
    ps_incidents_free(&night->waits);
    ps_epoch_status_free(&night->epoch_status);
    ps_chain_state_free(&night->chain);
}

static ps_status deliver(ps_night *night, uint32_t epoch, ps_error *error) {
    ps_session *session = night->session;
    const ps_send_options *sending = &night->options.sending;
    if (epoch == PS_NO_EPOCH)
        return ps_finish_errand(session, &night->chain, sending, error);
    if (!ps_vault_is_settled(&night->chain.vault, epoch)) {
        PS_TRY(ps_store_epoch_status(session->store, &night->chain, epoch, &night->epoch_status, error));
        PS_TRY(ps_night_check_reexports(night, epoch, error));
        PS_TRY(ps_night_restore_bundle(night, epoch, error));
    }
    const bool has_signer = ps_signer_is_set(&sending->signer);
    PS_TRY(has_signer ? ps_send(session, &night->chain, PS_GOAL_SETTLE, epoch, sending, error)
                      : ps_check_not_held(session->store, &night->chain.vault, epoch, sending->holds, error));
    ps_tell(session,
            (ps_notice){has_signer ? PS_NOTICE_SETTLED : PS_NOTICE_AWAITS_SENDER, epoch, .text = ""});
    return PS_OK;
}

/* The epochs that this run has tried to deliver. */
typedef struct {
    uint32_t *epochs;
    size_t count;
} tried;

static bool was_tried(const tried *so_far, uint32_t epoch) {
    for (size_t i = 0; i < so_far->count; i++)
        if (so_far->epochs[i] == epoch)
            return true;
    return false;
}

static ps_status try_to_deliver(ps_night *night, tried *so_far, uint32_t epoch, ps_error *error) {
    *PS_APPEND(so_far->epochs, so_far->count) = epoch;
    return ps_night_absorb(night, epoch, deliver(night, epoch, error), error);
}

/* Transactions from earlier runs come first. The outbox is read anew each time, since a sync may bring one
 * back. */
static ps_status follow_up(ps_night *night, tried *so_far, ps_error *error) {
    for (;;) {
        ps_outbox outbox;
        PS_TRY(ps_outbox_read(night->session->store, &night->chain.vault, &outbox, error));
        size_t next = 0;
        while (next < outbox.count && was_tried(so_far, outbox.items[next].epoch))
            next++;
        const ps_status status =
            next < outbox.count ? try_to_deliver(night, so_far, outbox.items[next].epoch, error) : PS_OK;
        free(outbox.items);
        if (status != PS_OK || next == outbox.count)
            return status;
    }
}

static ps_status settle_due(ps_night *night, ps_error *error) {
    tried so_far = {0};
    ps_status status;
    if (ps_signer_is_set(&night->options.sending.signer))
        PS_CHECK(follow_up(night, &so_far, error));
    PS_CHECK(ps_night_plan_due(night, error));
    for (uint32_t epoch = night->range.first; epoch < night->range.end; epoch++) {
        bool due;
        PS_CHECK(ps_night_is_due(night, epoch, &due, error));
        if (due && night->epoch_status.has_plan && !was_tried(&so_far, epoch))
            PS_CHECK(try_to_deliver(night, &so_far, epoch, error));
        night->epochs_behind += due && !ps_vault_is_settled(&night->chain.vault, epoch);
    }
done:
    free(so_far.epochs);
    return status;
}

static ps_status pay_out(ps_night *night, ps_error *error) {
    ps_outbox outbox;
    PS_TRY(ps_outbox_read(night->session->store, &night->chain.vault, &outbox, error));
    free(outbox.items);
    /* Tonight has already waited for that transaction, and said so. */
    if (outbox.count > 0)
        return PS_OK;
    ps_claiming claiming = {&night->options.sending, night->options.min_share_wei, PS_NO_EPOCH,
                            .unattended = true};
    const ps_status status = ps_claim(night->session, &night->chain, &claiming, error);
    for (size_t i = 0; i < claiming.unpayable.count; i++) {
        const uint32_t game = claiming.unpayable.items[i].game;
        ps_incidents_add(&night->found, PS_EVENT_UNPAYABLE, PS_NO_EPOCH, game,
                         ps_unpayable_text(&night->chain.vault, game).text);
    }
    night->tried_all_claims = status == PS_OK;
    ps_tell(night->session,
            (ps_notice){PS_NOTICE_CLAIMED, PS_NO_EPOCH, .claiming = &claiming, .chain = &night->chain});
    ps_claiming_free(&claiming);
    return ps_night_absorb(night, PS_NO_EPOCH, status, error);
}

static ps_status conclude(const ps_night *night, ps_error *error) {
    const ps_phrase failed = ps_counted(night->files_failed, "telemetry file");
    if (night->worst.status == PS_OK)
        return night->files_failed ? ps_fail(error, PS_BAD_INPUT, "%s failed", failed.text) : PS_OK;
    *error = night->worst;
    ps_error_append(error, ". The lag is %s", ps_counted(night->epochs_behind, "epoch").text);
    if (night->files_failed)
        ps_error_append(error, ", and %s failed", failed.text);
    return error->status;
}

static ps_status work(ps_night *night, ps_error *error) {
    ps_session *session = night->session;
    PS_TRY(ps_chain_state_latest(session, &night->chain, error));
    PS_TRY(ps_commit_chain_state(session, &night->chain, error));
    PS_TRY(ps_night_schedule(night, error));
    PS_TRY(ps_night_check_inputs(night, error));
    PS_TRY(ps_night_ingest(night, error));
    ps_tell(session, (ps_notice){PS_NOTICE_NIGHT_READ, .night = night});
    /* The node keeps state for minutes only, and ingest may have taken longer. */
    if (night->files_read > 0 && ps_has_node(session))
        PS_TRY(ps_sync_store(session, &night->chain, error));
    PS_TRY(ps_check_head_moves(session, error));
    PS_TRY(settle_due(night, error));
    if (night->options.claim)
        PS_TRY(pay_out(night, error));
    PS_TRY(ps_night_look_round(night, error));
    ps_tell(session, (ps_notice){PS_NOTICE_NIGHT_ENDED, .night = night});
    return conclude(night, error);
}

ps_status ps_night_run(ps_night *night, ps_error *error) {
    const ps_status status = work(night, error);
    if (status != PS_OK && !night->looked_round)
        ps_night_note_failure(night, PS_NO_EPOCH, status, "the night", error);
    return ps_night_report_alarms(night, status, error);
}

ps_status ps_night_count_due(ps_night *night, uint64_t *count, ps_error *error) {
    *count = 0;
    for (uint32_t epoch = night->range.first; epoch < night->range.end; epoch++) {
        bool due;
        PS_TRY(ps_night_is_due(night, epoch, &due, error));
        *count += due;
    }
    return PS_OK;
}
