#include "workflow/outbox/sender.h"

#include <inttypes.h>
#include <string.h>
#include <time.h>

#include "base/clock.h"
#include "base/memory.h"
#include "engine/cause.h"
#include "store/records/chain_state.h"
#include "store/records/plans.h"
#include "workflow/chain/connection.h"
#include "workflow/chain/state.h"
#include "workflow/holds/holds.h"
#include "workflow/outbox/pending_tx.h"

enum { FIRST_POLL_MS = 50, LAST_POLL_MS = 2000, REBROADCAST_MS = 10000, CANCEL_GAS = 500000 };

typedef struct {
    ps_pending_tx tx;
    ps_send_goal goal;
    const ps_send_options *options;
    ps_slice claim; /* The calldata of PS_GOAL_CLAIM. */
    ps_buffer calldata;
    int64_t deadline_ms;
    uint64_t gas;
    ps_broadcast broadcast; /* The last one. */

} send_job;

ps_status ps_allow_for_daily_limit(const ps_chain_state *chain, ps_status status, ps_error *error) {
    int64_t latest = INT64_MIN;
    for (size_t i = 0; i < chain->settlement_count; i++)
        latest = PS_MAX(latest, chain->settlements[i].settled_at);
    if (status != PS_REFUSED || chain->vault.paused || latest + PS_EPOCH_SECONDS <= chain->vault.timestamp ||
        error->cause != PS_CAUSE_REVERT)
        return status;
    return ps_fail(error, PS_LATER, "%s. The contract may take one settlement a day, and its last was at %s",
                   error->message, ps_time_text(latest).text);
}

static ps_status simulate(send_job *job, bool settling, uint64_t *gas, ps_error *error) {
    ps_pending_tx *tx = &job->tx;
    ps_node *node = &tx->session->node;
    const ps_epoch_record *epoch_record = &tx->epoch_status.epoch_record;
    ps_slice calldata = ps_buffer_slice(&job->calldata);
    ps_address sender = epoch_record->sender;
    const bool under_way = epoch_record->attempt_count > 0;
    /* A claim keeps its gas whatever a creator does since, or it could hold up every later nonce. */
    if (job->goal == PS_GOAL_CLAIM)
        return PS_OK;
    if (!under_way)
        PS_TRY(ps_find_operator(tx->session, &sender, error));
    ps_status status = ps_node_simulate(node, sender, calldata, gas, error);
    if (status == PS_REFUSED && under_way && !settling) {
        /* A harvest that reverts spends the nonce all the same. */
        *gas = CANCEL_GAS;
        return PS_OK;
    }
    return settling ? ps_allow_for_daily_limit(tx->chain, status, error) : status;
}

/* Makes sure that the last attempt is what should be on its way. */
static ps_status prepare(send_job *job, ps_tx_kind kind, ps_error *error) {
    ps_pending_tx *tx = &job->tx;
    ps_session *session = tx->session;
    const ps_epoch_record *epoch_record = &tx->epoch_status.epoch_record;
    const bool settling = kind == PS_TX_SETTLE;
    ps_buffer_clear(&job->calldata);
    if (settling) {
        PS_TRY(ps_check_not_held(session->store, &tx->chain->vault, tx->epoch, job->options->holds, error));
        if (epoch_record->with_safe)
            return ps_fail(error, PS_LATER, "the plan went to a Safe, and waits to be executed there");
        ps_call_encode(&tx->epoch_status.planned, &job->calldata);
    } else if (kind == PS_TX_CLAIM) {
        ps_buffer_add_slice(&job->calldata, job->claim);
    } else {
        ps_harvest_encode(&job->calldata);
    }
    PS_TRY(simulate(job, settling, &job->gas, error));
    /* Old bytes go out again as they are, since they may only have been dropped. */
    if (epoch_record->attempt_count > 0 &&
        ps_slice_equal(ps_last_attempt(&tx->epoch_status.epoch_record).data, ps_buffer_slice(&job->calldata)))
        return PS_OK;
    return ps_pending_tx_sign(tx, ps_buffer_slice(&job->calldata), job->gas, PS_PRICE_AFRESH, error);
}

/* Broadcasts the last attempt, and replaces it if the answer and the base fee show that this would help. */
static ps_status broadcast(send_job *job, ps_error *error) {
    ps_pending_tx *tx = &job->tx;
    const ps_epoch_record *record = &tx->epoch_status.epoch_record;
    ps_block_header head;
    job->broadcast = ps_pending_tx_broadcast(tx);
    const bool stuck = time(NULL) - record->attempts[record->attempt_count - 1].signed_at >=
                       (int64_t)job->options->stuck_seconds;
    if (job->broadcast.answer == PS_BROADCAST_TAKEN && !stuck)
        return PS_OK;
    PS_TRY(ps_node_block(&tx->session->node, "latest", false, &head, error));
    const ps_pricing pricing = ps_choose_pricing(
        &(ps_price_facts){job->broadcast.answer, stuck,
                          ps_last_attempt(&tx->epoch_status.epoch_record).max_fee_wei, head.base_fee_wei});
    if (pricing == PS_PRICE_KEEP)
        return PS_OK;
    const ps_status status =
        ps_pending_tx_sign(tx, ps_buffer_slice(&job->calldata), job->gas, pricing, error);
    if (status == PS_OK)
        job->broadcast = ps_pending_tx_broadcast(tx);
    if (status == PS_LATER)
        ps_tell(tx->session, (ps_notice){PS_NOTICE_CANNOT_REPLACE, tx->epoch, .text = error->message});
    return status == PS_LATER ? PS_OK : status;
}

static ps_status await_receipt(send_job *job, ps_error *error) {
    int64_t stuck_ms = (int64_t)job->options->stuck_seconds * 1000;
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

static ps_status push(send_job *job, ps_tx_kind kind, ps_error *error) {
    ps_status status = prepare(job, kind, error);
    if (status == PS_OK) {
        PS_TRY(broadcast(job, error));
        return await_receipt(job, error);
    }
    if (status == PS_FAILED || job->tx.epoch_status.epoch_record.attempt_count == 0)
        return status;
    /* The simulation also fails where the transaction was mined a moment ago. */
    ps_receipt receipt;
    PS_TRY(ps_pending_tx_find_receipt(&job->tx, &receipt, error));
    if (receipt.found)
        return PS_OK;
    ps_error_append(error, ". Its earlier transaction may still be mined; submit --cancel stops that");
    return status;
}

static ps_status gather_facts(send_job *job, bool first_round, ps_send_facts *facts, ps_error *error) {
    ps_pending_tx *tx = &job->tx;
    const ps_epoch_status *known = &tx->epoch_status;
    PS_TRY(ps_store_epoch_status(tx->session->store, tx->chain, tx->epoch, &tx->epoch_status, error));
    *facts =
        (ps_send_facts){job->goal, .has_plan = known->has_plan, .settled = known->stage >= PS_STAGE_SETTLED,
                        .figures_known = known->settled != NULL, .differs = known->differs};
    facts->under_way = ps_epoch_record_is_under_way(&known->epoch_record, facts->settled);
    if (facts->under_way) {
        facts->last_kind = ps_tx_kind_of(ps_last_attempt(&tx->epoch_status.epoch_record).data);
        PS_TRY(ps_pending_tx_is_spent(tx, &facts->nonce_spent, error));
    }
    if (facts->nonce_spent)
        PS_TRY(ps_pending_tx_find_receipt(tx, &facts->receipt, error));
    else if (facts->under_way)
        PS_TRY(ps_pending_tx_is_retired(tx, &facts->sender_retired, error));
    facts->out_of_time = !first_round && ps_monotonic_ms() >= job->deadline_ms;
    return PS_OK;
}

static ps_phrase receipt_text(const ps_receipt *receipt) {
    return receipt->found
               ? ps_phrase_of("%s in block %" PRIu64, ps_hash_text(receipt->hash).text, receipt->block)
               : ps_phrase_of("its nonce is spent, and the node has no receipt");
}

static ps_status end_job(const send_job *job, ps_send_action action, const ps_receipt *receipt,
                         ps_error *error) {
    const ps_phrase mined = receipt_text(receipt);
    const ps_phrase complaint =
        ps_phrase_of(job->broadcast.answer == PS_BROADCAST_TAKEN ? "%.0s" : " (the node said: %s)",
                     job->broadcast.complaint.text);
    switch (action) {
    case PS_END_NO_PLAN:
        return ps_fail(error, PS_REFUSED, "it has no frozen plan. Run settle first");
    case PS_END_OTHER_FIGURES:
        return ps_fail(error, PS_REFUSED, "it is settled on chain with other figures than its plan");
    case PS_END_NODE_BEHIND:
        return ps_fail(error, PS_LATER, "the node has a receipt for %s, but does not show the settlement",
                       mined.text);
    case PS_END_INDEXING:
        return ps_fail(error, PS_LATER, "its nonce is spent, and the node has yet to index by what");
    case PS_END_MINED_FIRST:
        return ps_fail(error, PS_REFUSED, "the settlement was mined first%s%s", receipt->found ? ", as " : "",
                       receipt->found ? mined.text : "");
    case PS_END_REVERTED:
        return ps_fail_for(error, PS_REFUSED, PS_CAUSE_MINED_REVERT, "its transaction reverted, %s%s",
                           mined.text, job->goal == PS_GOAL_SETTLE ? ". The plan is unsent again" : "");
    case PS_END_CANCELLED:
        return ps_fail(error, PS_LATER, "its transaction was cancelled, and the plan is unsent again");
    case PS_END_NOT_MINED:
        return ps_fail(error, PS_LATER,
                       "its %s, with nonce %" PRIu64 ", is not mined yet%s. The next run goes on with it",
                       job->goal == PS_GOAL_CANCEL ? "cancellation" : "transaction",
                       job->tx.epoch_status.epoch_record.nonce, complaint.text);
    default:
        return PS_OK;
    }
}

static ps_status take_steps(send_job *job, ps_error *error) {
    static const ps_tx_kind kinds[] = {
        [PS_SEND_SETTLE] = PS_TX_SETTLE, [PS_SEND_HARVEST] = PS_TX_HARVEST, [PS_SEND_CLAIM] = PS_TX_CLAIM};
    ps_pending_tx *tx = &job->tx;
    for (bool first_round = true;; first_round = false) {
        ps_send_facts facts;
        PS_TRY(gather_facts(job, first_round, &facts, error));
        const ps_send_step step = ps_next_step(&facts);
        if (step.fate != PS_FATE_OPEN)
            PS_TRY(ps_pending_tx_land(tx, step.fate, &facts.receipt,
                                      facts.sender_retired ? "its sender is no longer the operator"
                                                           : receipt_text(&facts.receipt).text,
                                      error));
        if (step.action >= PS_END_DONE)
            return end_job(job, step.action, &facts.receipt, error);
        PS_TRY(push(job, kinds[step.action], error));
        if (!first_round)
            ps_sleep_ms(FIRST_POLL_MS);
        PS_TRY(ps_sync_store(tx->session, tx->chain, error));
    }
}

static ps_status run_job(send_job job, ps_error *error) {
    job.tx.signer = job.options->signer;
    job.deadline_ms = ps_monotonic_ms() + (int64_t)job.options->wait_seconds * 1000;
    ps_epoch_status_init(&job.tx.epoch_status);
    const ps_status status = take_steps(&job, error);
    ps_epoch_status_free(&job.tx.epoch_status);
    ps_buffer_free(&job.calldata);
    return status;
}

ps_status ps_send(ps_session *session, ps_chain_state *chain, ps_send_goal goal, uint32_t epoch,
                  const ps_send_options *options, ps_error *error) {
    return run_job((send_job){{session, chain, .epoch = epoch}, goal, .options = options}, error);
}

ps_status ps_send_claim(ps_session *session, ps_chain_state *chain, ps_slice calldata, uint64_t gas,
                        const ps_send_options *options, ps_error *error) {
    return run_job(
        (send_job){
            {session, chain, .epoch = PS_NO_EPOCH}, PS_GOAL_CLAIM, options, .claim = calldata, .gas = gas},
        error);
}

ps_status ps_finish_errand(ps_session *session, ps_chain_state *chain, const ps_send_options *options,
                           ps_error *error) {
    ps_epoch_record left = {0};
    ps_status status = ps_store_epoch_record(session->store, PS_NO_EPOCH, &left, error);
    if (status == PS_OK && left.attempt_count > 0) {
        const ps_transaction last = ps_last_attempt(&left);
        const bool is_claim = ps_tx_kind_of(last.data) == PS_TX_CLAIM;
        status = is_claim ? ps_send_claim(session, chain, last.data,
                                          last.gas * 100 / (100 + PS_GAS_MARGIN_PERCENT), options, error)
                          : ps_send(session, chain, PS_GOAL_HARVEST, PS_NO_EPOCH, options, error);
        /* What a reverted claim left is found again, along with its cause. */
        status = is_claim && status == PS_REFUSED && error->cause == PS_CAUSE_MINED_REVERT ? PS_OK : status;
    }
    ps_epoch_record_free(&left);
    return status;
}
