#include "cli/sending/sender.h"

#include <inttypes.h>
#include <string.h>
#include <time.h>

#include "base/clock.h"
#include "base/memory.h"
#include "cli/connection.h"
#include "cli/holds.h"
#include "cli/sending/flight.h"
#include "store/lmdb/folder.h"

enum { FIRST_POLL_MS = 50, LAST_POLL_MS = 2000, REBROADCAST_MS = 10000, CANCEL_GAS = 500000 };

typedef struct {
    ps_flight flight;
    const ps_rule *rule; /* NULL for a harvest. */
    ps_buffer calldata;
    int64_t deadline_ms;
    ps_phrase complaint;
    bool done;
} errand;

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

ps_status ps_allow_for_daily_limit(const ps_view *view, ps_status status, ps_error *error) {
    int64_t latest = INT64_MIN;
    for (size_t i = 0; i < view->settlement_count; i++)
        latest = PS_MAX(latest, view->settlements[i].settled_at);
    if (status != PS_REFUSED || view->vault.paused || latest + PS_EPOCH_SECONDS <= view->vault.timestamp ||
        !ps_slice_starts(ps_slice_of(error->message), PS_REVERT_MESSAGE))
        return status;
    return ps_fail(error, PS_LATER, "%s. The contract may take one settlement a day, and its last was at %s",
                   error->message, ps_time_text(latest).text);
}

static ps_status conclude_settled(errand *job, ps_error *error) {
    job->done = true;
    if (job->flight.book.differs && job->rule)
        return ps_fail(error, PS_REFUSED, "it is settled on chain with other figures than its plan");
    return PS_OK;
}

/* The view has reached the receipt's block, so it shows what the transaction did. */
static ps_status conclude_mined(errand *job, const ps_receipt *receipt, ps_error *error) {
    ps_flight *flight = &job->flight;
    ps_phrase detail = ps_phrase_of("%s in block %" PRIu64, ps_hash_text(receipt->hash).text, receipt->block);
    bool settled = flight->book.stage >= PS_STAGE_SETTLED;
    if (receipt->was_settle && receipt->succeeded) {
        if (!settled)
            return ps_fail(error, PS_LATER, "the node has a receipt for %s, but does not show the settlement",
                           detail.text);
        PS_TRY(ps_flight_land(flight, receipt->block, "mined", detail.text, error));
        return job->rule ? conclude_settled(job, error)
                         : ps_fail(error, PS_REFUSED, "the settlement was mined first, as %s", detail.text);
    }
    const char *event = !receipt->succeeded            ? "reverted"
                        : flight->epoch == PS_NO_EPOCH ? "harvested"
                                                       : "cancelled";
    PS_TRY(ps_flight_land(flight, 0, event, detail.text, error));
    if (settled)
        return conclude_settled(job, error);
    job->done = true;
    if (!receipt->succeeded && (job->rule || flight->epoch == PS_NO_EPOCH))
        return ps_fail(error, PS_REFUSED, "its transaction reverted, %s%s", detail.text,
                       job->rule ? ". The plan is unsent again" : "");
    /* Whoever cancelled it meant to replan, so this run does not send it anew. */
    return job->rule ? ps_fail(error, PS_LATER, "its transaction was cancelled, and the plan is unsent again")
                     : PS_OK;
}

/* Finds out what became of the attempts so far, and drops them if their nonce is spent. */
static ps_status look_back(errand *job, ps_error *error) {
    ps_flight *flight = &job->flight;
    ps_receipt receipt;
    bool spent;
    PS_TRY(ps_flight_is_spent(flight, &spent, error));
    if (!spent)
        return PS_OK;
    PS_TRY(ps_flight_find_receipt(flight, &receipt, error));
    if (receipt.found)
        return conclude_mined(job, &receipt, error);
    /* A node may have dropped old receipts. The settlement itself then tells whose transaction it was. */
    bool ours = flight->book.settled && !flight->book.differs;
    PS_TRY(ps_flight_land(flight, ours ? flight->view->vault.block : 0, ours ? "mined" : "superseded",
                          "its nonce is spent, and the node has no receipt", error));
    if (ours && !job->rule)
        return ps_fail(error, PS_REFUSED, "the settlement was mined first");
    job->done = !job->rule;
    return flight->book.stage >= PS_STAGE_SETTLED ? conclude_settled(job, error) : PS_OK;
}

static bool is_stuck(const errand *job) {
    const ps_standing *standing = &job->flight.book.standing;
    /* A higher fee is no cure for an empty purse. */
    return !strcasestr(job->complaint.text, "insufficient funds") &&
           time(NULL) - standing->attempts[standing->attempt_count - 1].signed_at >=
               (int64_t)ps_setting_number(&job->flight.run->settings, PS_SIGNER_STUCK_SECONDS);
}

static ps_status simulate(errand *job, bool settling, uint64_t *gas, ps_error *error) {
    ps_flight *flight = &job->flight;
    ps_node *node = &flight->run->node;
    const ps_standing *standing = &flight->book.standing;
    ps_slice calldata = ps_buffer_slice(&job->calldata);
    ps_address current;
    PS_TRY(ps_find_operator(flight->run, &current, error));
    bool under_way = standing->attempt_count > 0;
    ps_status status = ps_node_simulate(node, under_way ? standing->sender : current, calldata, gas, error);
    if (status == PS_REFUSED && under_way && !settling) {
        /* A harvest that reverts spends the nonce all the same. */
        *gas = CANCEL_GAS;
        return PS_OK;
    }
    if (status == PS_REFUSED && under_way && !ps_address_equal(current, standing->sender) &&
        ps_node_simulate(node, current, calldata, gas, error) == PS_OK)
        return ps_flight_land(flight, 0, "superseded", "its sender is no longer the operator", error);
    return settling ? ps_allow_for_daily_limit(flight->view, status, error) : status;
}

/* Makes sure that the last attempt is what should be on its way. */
static ps_status prepare(errand *job, bool first_round, ps_error *error) {
    ps_flight *flight = &job->flight;
    ps_run_state *run = flight->run;
    const ps_standing *standing = &flight->book.standing;
    bool under_way = standing->attempt_count > 0;
    /* A cancellation is seen through, and a plan that someone else has settled has only its nonce left to
     * spend. */
    bool settling = job->rule && flight->book.stage < PS_STAGE_SETTLED &&
                    (!under_way || ps_is_settle(ps_flight_last(flight).data));
    ps_buffer_clear(&job->calldata);
    if (settling) {
        PS_TRY(ps_check_not_held(run, flight->view, flight->epoch, job->rule, error));
        if (standing->with_safe)
            return ps_fail(error, PS_LATER, "the plan went to a Safe, and waits to be executed there");
        ps_call_encode(&flight->book.planned, &job->calldata);
    } else {
        ps_add_selector(&job->calldata, "harvest()");
    }
    uint64_t gas;
    PS_TRY(simulate(job, settling, &gas, error));
    bool same_call = standing->attempt_count > 0 && ps_is_settle(ps_flight_last(flight).data) == settling;
    /* Old bytes get one more chance as they are, since they may only have been dropped. */
    if (same_call && (first_round || !is_stuck(job)))
        return PS_OK;
    ps_status status = ps_flight_sign(flight, ps_buffer_slice(&job->calldata), gas, error);
    if (status == PS_LATER && same_call)
        ps_advise(run, "the stuck transaction cannot be replaced: %s", error->message);
    return status == PS_LATER && same_call ? PS_OK : status;
}

static ps_status await_receipt(errand *job, ps_error *error) {
    int64_t stuck_ms = (int64_t)ps_setting_number(&job->flight.run->settings, PS_SIGNER_STUCK_SECONDS) * 1000;
    int64_t until_ms = ps_monotonic_ms() + PS_MIN(stuck_ms, REBROADCAST_MS);
    for (uint64_t pause_ms = FIRST_POLL_MS;; pause_ms = PS_MIN(2 * pause_ms, LAST_POLL_MS)) {
        ps_receipt receipt;
        PS_TRY(ps_flight_find_receipt(&job->flight, &receipt, error));
        int64_t left_ms = PS_MIN(until_ms, job->deadline_ms) - ps_monotonic_ms();
        if (receipt.found || left_ms <= 0)
            return PS_OK;
        ps_sleep_ms(PS_MIN(pause_ms, (uint64_t)left_ms));
    }
}

static ps_status push(errand *job, bool first_round, ps_error *error) {
    ps_status status = prepare(job, first_round, error);
    if (status == PS_OK) {
        ps_flight_broadcast(&job->flight, &job->complaint);
        return await_receipt(job, error);
    }
    if (status == PS_FAILED || job->flight.book.standing.attempt_count == 0)
        return status;
    /* The simulation also fails where the transaction was mined a moment ago. */
    ps_receipt receipt;
    PS_TRY(ps_flight_find_receipt(&job->flight, &receipt, error));
    return receipt.found
               ? PS_OK
               : ps_fail(error, status,
                         "%s. Its earlier transaction may still be mined; submit --cancel stops that",
                         error->message);
}

static ps_status run_errand(errand *job, ps_error *error) {
    ps_flight *flight = &job->flight;
    const ps_standing *standing = &flight->book.standing;
    for (unsigned round = 0;; round++) {
        PS_TRY(ps_store_book(flight->run->store, flight->view, flight->epoch, &flight->book, error));
        if (flight->book.stage >= PS_STAGE_SETTLED && !ps_standing_is_under_way(standing, true))
            return conclude_settled(job, error);
        if (job->rule && !flight->book.has_plan)
            return ps_fail(error, PS_REFUSED, "it has no frozen plan. Run settle first");
        if (standing->attempt_count > 0)
            PS_TRY(look_back(job, error));
        if (job->done)
            return PS_OK;
        if (round > 0 && ps_monotonic_ms() >= job->deadline_ms)
            return ps_fail(error, PS_LATER,
                           "its %s, with nonce %" PRIu64 ", is not mined yet%s. The next run goes on with it",
                           job->rule || flight->epoch == PS_NO_EPOCH ? "transaction" : "cancellation",
                           standing->nonce, job->complaint.text);
        PS_TRY(push(job, round == 0, error));
        if (round > 0)
            ps_sleep_ms(FIRST_POLL_MS);
        PS_TRY(ps_sync_store(flight->run, flight->view, error));
    }
}

static ps_status send_call(ps_run_state *run, ps_view *view, uint32_t epoch, const ps_rule *rule,
                           ps_error *error) {
    const ps_settings *settings = &run->settings;
    ps_signer signer = {ps_rpc_options_for(settings, PS_SIGNER_RPC, "signer.rpc"),
                        ps_setting_text(settings, PS_SIGNER_COMMAND), ceiling_of(settings, PS_SIGNER_MAX_FEE),
                        ceiling_of(settings, PS_SIGNER_MAX_COST)};
    signer.rpc.timeout_seconds = (unsigned)ps_setting_number(settings, PS_SIGNER_TIMEOUT_SECONDS);
    errand job = {.flight = {.run = run, .view = view, .signer = signer, .epoch = epoch},
                  .rule = rule,
                  .deadline_ms = ps_monotonic_ms() +
                                 (int64_t)ps_setting_number(settings, PS_SIGNER_WAIT_SECONDS) * 1000};
    ps_book_init(&job.flight.book);
    ps_status status = run_errand(&job, error);
    ps_book_free(&job.flight.book);
    ps_buffer_free(&job.calldata);
    return status;
}

ps_status ps_send_plan(ps_run_state *run, ps_view *view, uint32_t epoch, const ps_rule *rule,
                       ps_error *error) {
    return send_call(run, view, epoch, rule, error);
}

ps_status ps_send_harvest(ps_run_state *run, ps_view *view, uint32_t epoch, ps_error *error) {
    return send_call(run, view, epoch, NULL, error);
}
