#include "workflow/outbox/sender.h"

#include <inttypes.h>
#include <string.h>
#include <time.h>

#include "base/clock.h"
#include "base/memory.h"
#include "store/lmdb/folder.h"
#include "store/records/chain_state.h"
#include "workflow/chain/connection.h"
#include "workflow/holds/holds.h"
#include "workflow/outbox/pending_tx.h"

enum { FIRST_POLL_MS = 50, LAST_POLL_MS = 2000, REBROADCAST_MS = 10000, CANCEL_GAS = 500000 };

typedef struct {
    ps_pending_tx tx;
    const ps_rule *rule; /* NULL for a harvest. */
    ps_buffer calldata;
    int64_t deadline_ms;
    ps_phrase complaint;
    bool done;
} send_job;

bool ps_has_signer(const ps_run_state *run) {
    return ps_setting_given(&run->settings, PS_SIGNER_RPC) ||
           ps_setting_given(&run->settings, PS_SIGNER_COMMAND);
}

ps_status ps_lock_run(ps_run_state *run, ps_error *error) {
    int fd;
    if (ps_setting_given(&run->settings, PS_SIGNER_RPC) &&
        ps_setting_given(&run->settings, PS_SIGNER_COMMAND))
        return ps_fail(error, PS_USAGE, "set signer.rpc or signer.command, not both");
    return ps_folder_lock(ps_store_option(run), "run.lock", 0, &fd, error);
}

static uint64_t ceiling_of(const ps_settings *settings, ps_setting id) {
    mpz_t wei;
    mpz_init(wei);
    ps_setting_amount(settings, id, wei);
    uint64_t value = mpz_fits_slong_p(wei) ? mpz_get_ui(wei) : INT64_MAX;
    mpz_clear(wei);
    return value;
}

ps_status ps_allow_for_daily_limit(const ps_chain_state *chain, ps_status status, ps_error *error) {
    int64_t latest = INT64_MIN;
    for (size_t i = 0; i < chain->settlement_count; i++)
        latest = PS_MAX(latest, chain->settlements[i].settled_at);
    if (status != PS_REFUSED || chain->vault.paused || latest + PS_EPOCH_SECONDS <= chain->vault.timestamp ||
        !ps_slice_starts(ps_slice_of(error->message), PS_REVERT_MESSAGE))
        return status;
    return ps_fail(error, PS_LATER, "%s. The contract may take one settlement a day, and its last was at %s",
                   error->message, ps_time_text(latest).text);
}

static ps_status conclude_settled(send_job *job, ps_error *error) {
    job->done = true;
    if (job->tx.epoch_status.differs && job->rule)
        return ps_fail(error, PS_REFUSED, "it is settled on chain with other figures than its plan");
    return PS_OK;
}

/* The chain state has reached the receipt's block, so it shows what the transaction did. */
static ps_status conclude_mined(send_job *job, const ps_receipt *receipt, ps_error *error) {
    ps_pending_tx *tx = &job->tx;
    ps_phrase detail = ps_phrase_of("%s in block %" PRIu64, ps_hash_text(receipt->hash).text, receipt->block);
    bool settled = tx->epoch_status.stage >= PS_STAGE_SETTLED;
    if (receipt->was_settle && receipt->succeeded) {
        if (!settled)
            return ps_fail(error, PS_LATER, "the node has a receipt for %s, but does not show the settlement",
                           detail.text);
        PS_TRY(ps_pending_tx_land(tx, receipt->block, "mined", detail.text, error));
        return job->rule ? conclude_settled(job, error)
                         : ps_fail(error, PS_REFUSED, "the settlement was mined first, as %s", detail.text);
    }
    const char *event = !receipt->succeeded        ? "reverted"
                        : tx->epoch == PS_NO_EPOCH ? "harvested"
                                                   : "cancelled";
    PS_TRY(ps_pending_tx_land(tx, 0, event, detail.text, error));
    if (settled)
        return conclude_settled(job, error);
    job->done = true;
    if (!receipt->succeeded && (job->rule || tx->epoch == PS_NO_EPOCH))
        return ps_fail(error, PS_REFUSED, "its transaction reverted, %s%s", detail.text,
                       job->rule ? ". The plan is unsent again" : "");
    /* Whoever cancelled it meant to replan, so this run does not send it anew. */
    return job->rule ? ps_fail(error, PS_LATER, "its transaction was cancelled, and the plan is unsent again")
                     : PS_OK;
}

/* Finds out what became of the attempts so far, and drops them if their nonce is spent. */
static ps_status look_back(send_job *job, ps_error *error) {
    ps_pending_tx *tx = &job->tx;
    ps_receipt receipt;
    bool spent;
    PS_TRY(ps_pending_tx_is_spent(tx, &spent, error));
    if (!spent)
        return PS_OK;
    PS_TRY(ps_pending_tx_find_receipt(tx, &receipt, error));
    if (receipt.found)
        return conclude_mined(job, &receipt, error);
    /* A node may have dropped old receipts. The settlement itself then tells whose transaction it was. */
    bool ours = tx->epoch_status.settled && !tx->epoch_status.differs;
    PS_TRY(ps_pending_tx_land(tx, ours ? tx->chain->vault.block : 0, ours ? "mined" : "superseded",
                              "its nonce is spent, and the node has no receipt", error));
    if (ours && !job->rule)
        return ps_fail(error, PS_REFUSED, "the settlement was mined first");
    job->done = !job->rule;
    return tx->epoch_status.stage >= PS_STAGE_SETTLED ? conclude_settled(job, error) : PS_OK;
}

static bool is_stuck(const send_job *job) {
    const ps_epoch_record *epoch_record = &job->tx.epoch_status.epoch_record;
    /* A higher fee is no cure for an empty purse. */
    return !strcasestr(job->complaint.text, "insufficient funds") &&
           time(NULL) - epoch_record->attempts[epoch_record->attempt_count - 1].signed_at >=
               (int64_t)ps_setting_number(&job->tx.run->settings, PS_SIGNER_STUCK_SECONDS);
}

static ps_status simulate(send_job *job, bool settling, uint64_t *gas, ps_error *error) {
    ps_pending_tx *tx = &job->tx;
    ps_node *node = &tx->run->node;
    const ps_epoch_record *epoch_record = &tx->epoch_status.epoch_record;
    ps_slice calldata = ps_buffer_slice(&job->calldata);
    ps_address current;
    PS_TRY(ps_find_operator(tx->run, &current, error));
    bool under_way = epoch_record->attempt_count > 0;
    ps_status status =
        ps_node_simulate(node, under_way ? epoch_record->sender : current, calldata, gas, error);
    if (status == PS_REFUSED && under_way && !settling) {
        /* A harvest that reverts spends the nonce all the same. */
        *gas = CANCEL_GAS;
        return PS_OK;
    }
    if (status == PS_REFUSED && under_way && !ps_address_equal(current, epoch_record->sender) &&
        ps_node_simulate(node, current, calldata, gas, error) == PS_OK)
        return ps_pending_tx_land(tx, 0, "superseded", "its sender is no longer the operator", error);
    return settling ? ps_allow_for_daily_limit(tx->chain, status, error) : status;
}

/* Makes sure that the last attempt is what should be on its way. */
static ps_status prepare(send_job *job, bool first_round, ps_error *error) {
    ps_pending_tx *tx = &job->tx;
    ps_run_state *run = tx->run;
    const ps_epoch_record *epoch_record = &tx->epoch_status.epoch_record;
    bool under_way = epoch_record->attempt_count > 0;
    /* A cancellation is seen through, and a plan that someone else has settled has only its nonce left to
     * spend. */
    bool settling = job->rule && tx->epoch_status.stage < PS_STAGE_SETTLED &&
                    (!under_way || ps_is_settle(ps_pending_tx_last(tx).data));
    ps_buffer_clear(&job->calldata);
    if (settling) {
        PS_TRY(ps_check_not_held(run, tx->chain, tx->epoch, job->rule, error));
        if (epoch_record->with_safe)
            return ps_fail(error, PS_LATER, "the plan went to a Safe, and waits to be executed there");
        ps_call_encode(&tx->epoch_status.planned, &job->calldata);
    } else {
        ps_add_selector(&job->calldata, "harvest()");
    }
    uint64_t gas;
    PS_TRY(simulate(job, settling, &gas, error));
    bool same_call = epoch_record->attempt_count > 0 && ps_is_settle(ps_pending_tx_last(tx).data) == settling;
    /* Old bytes get one more chance as they are, since they may only have been dropped. */
    if (same_call && (first_round || !is_stuck(job)))
        return PS_OK;
    ps_status status = ps_pending_tx_sign(tx, ps_buffer_slice(&job->calldata), gas, error);
    if (status == PS_LATER && same_call)
        ps_advise(run, "the stuck transaction cannot be replaced: %s", error->message);
    return status == PS_LATER && same_call ? PS_OK : status;
}

static ps_status await_receipt(send_job *job, ps_error *error) {
    int64_t stuck_ms = (int64_t)ps_setting_number(&job->tx.run->settings, PS_SIGNER_STUCK_SECONDS) * 1000;
    int64_t until_ms = ps_monotonic_ms() + PS_MIN(stuck_ms, REBROADCAST_MS);
    for (uint64_t pause_ms = FIRST_POLL_MS;; pause_ms = PS_MIN(2 * pause_ms, LAST_POLL_MS)) {
        ps_receipt receipt;
        PS_TRY(ps_pending_tx_find_receipt(&job->tx, &receipt, error));
        int64_t left_ms = PS_MIN(until_ms, job->deadline_ms) - ps_monotonic_ms();
        if (receipt.found || left_ms <= 0)
            return PS_OK;
        ps_sleep_ms(PS_MIN(pause_ms, (uint64_t)left_ms));
    }
}

static ps_status push(send_job *job, bool first_round, ps_error *error) {
    ps_status status = prepare(job, first_round, error);
    if (status == PS_OK) {
        ps_pending_tx_broadcast(&job->tx, &job->complaint);
        return await_receipt(job, error);
    }
    if (status == PS_FAILED || job->tx.epoch_status.epoch_record.attempt_count == 0)
        return status;
    /* The simulation also fails where the transaction was mined a moment ago. */
    ps_receipt receipt;
    PS_TRY(ps_pending_tx_find_receipt(&job->tx, &receipt, error));
    return receipt.found
               ? PS_OK
               : ps_fail(error, status,
                         "%s. Its earlier transaction may still be mined; submit --cancel stops that",
                         error->message);
}

static ps_status run_job(send_job *job, ps_error *error) {
    ps_pending_tx *tx = &job->tx;
    const ps_epoch_record *epoch_record = &tx->epoch_status.epoch_record;
    for (unsigned round = 0;; round++) {
        PS_TRY(ps_store_epoch_status(tx->run->store, tx->chain, tx->epoch, &tx->epoch_status, error));
        if (tx->epoch_status.stage >= PS_STAGE_SETTLED && !ps_epoch_record_is_under_way(epoch_record, true))
            return conclude_settled(job, error);
        if (job->rule && !tx->epoch_status.has_plan)
            return ps_fail(error, PS_REFUSED, "it has no frozen plan. Run settle first");
        if (epoch_record->attempt_count > 0)
            PS_TRY(look_back(job, error));
        if (job->done)
            return PS_OK;
        if (round > 0 && ps_monotonic_ms() >= job->deadline_ms)
            return ps_fail(error, PS_LATER,
                           "its %s, with nonce %" PRIu64 ", is not mined yet%s. The next run goes on with it",
                           job->rule || tx->epoch == PS_NO_EPOCH ? "transaction" : "cancellation",
                           epoch_record->nonce, job->complaint.text);
        PS_TRY(push(job, round == 0, error));
        if (round > 0)
            ps_sleep_ms(FIRST_POLL_MS);
        PS_TRY(ps_sync_store(tx->run, tx->chain, error));
    }
}

static ps_status send_call(ps_run_state *run, ps_chain_state *chain, uint32_t epoch, const ps_rule *rule,
                           ps_error *error) {
    const ps_settings *settings = &run->settings;
    ps_signer signer = {ps_rpc_options_for(settings, PS_SIGNER_RPC, "signer.rpc"),
                        ps_setting_text(settings, PS_SIGNER_COMMAND), ceiling_of(settings, PS_SIGNER_MAX_FEE),
                        ceiling_of(settings, PS_SIGNER_MAX_COST)};
    signer.rpc.timeout_seconds = (unsigned)ps_setting_number(settings, PS_SIGNER_TIMEOUT_SECONDS);
    send_job job = {.tx = {.run = run, .chain = chain, .signer = signer, .epoch = epoch},
                    .rule = rule,
                    .deadline_ms = ps_monotonic_ms() +
                                   (int64_t)ps_setting_number(settings, PS_SIGNER_WAIT_SECONDS) * 1000};
    ps_epoch_status_init(&job.tx.epoch_status);
    ps_status status = run_job(&job, error);
    ps_epoch_status_free(&job.tx.epoch_status);
    ps_buffer_free(&job.calldata);
    return status;
}

ps_status ps_send_plan(ps_run_state *run, ps_chain_state *chain, uint32_t epoch, const ps_rule *rule,
                       ps_error *error) {
    return send_call(run, chain, epoch, rule, error);
}

ps_status ps_send_harvest(ps_run_state *run, ps_chain_state *chain, uint32_t epoch, ps_error *error) {
    return send_call(run, chain, epoch, NULL, error);
}
