#include "workflow/outbox/pending_tx.h"

#include <inttypes.h>
#include <stdlib.h>
#include <time.h>

#include "base/memory.h"
#include "chain/contract/reads.h"
#include "store/records/chain_state.h"
#include "store/records/payments.h"
#include "workflow/chain/connection.h"
#include "workflow/chain/watch.h"
#include "workflow/outbox/outbox.h"

enum { MOST_ATTEMPTS = 64 };

static ps_transaction decoded(const ps_attempt *attempt) {
    ps_transaction transaction;
    const char *fault = ps_transaction_decode(ps_buffer_slice(&attempt->raw), &transaction);
    PS_ASSERT(!fault);
    return transaction;
}

ps_transaction ps_last_attempt(const ps_epoch_record *record) {
    PS_ASSERT(record->attempt_count > 0);
    return decoded(&record->attempts[record->attempt_count - 1]);
}

ps_status ps_pending_tx_is_spent(ps_pending_tx *tx, bool *spent, ps_error *error) {
    uint64_t count;
    PS_TRY(ps_node_sent_count(&tx->session->node, tx->epoch_status.epoch_record.sender,
                              ps_quantity_text(tx->chain->vault.block).text, &count, error));
    *spent = count > tx->epoch_status.epoch_record.nonce;
    return PS_OK;
}

/* One transaction is under way at a time, so two epochs can never share a nonce. */
static ps_status check_nonce_is_free(ps_pending_tx *tx, const ps_transaction *transaction, ps_error *error) {
    ps_outbox outbox;
    PS_TRY(ps_outbox_read(tx->session->store, &tx->chain->vault, &outbox, error));
    ps_status status = PS_OK;
    for (size_t i = 0; status == PS_OK && i < outbox.count; i++) {
        const ps_outbox_item other = outbox.items[i];
        if (ps_address_equal(other.sender, transaction->sender) && other.nonce >= transaction->nonce)
            status = ps_fail(
                error, PS_LATER, "it waits for the transaction with nonce %" PRIu64 ", of %s", other.nonce,
                other.epoch == PS_NO_EPOCH ? "a harvest or a claim"
                                           : ps_epoch_text(tx->session->genesis, other.epoch).text);
    }
    free(outbox.items);
    return status;
}

static ps_status choose_nonce(ps_pending_tx *tx, ps_transaction *transaction, ps_error *error) {
    uint64_t pending;
    PS_TRY(ps_find_operator(tx->session, &transaction->sender, error));
    PS_TRY(ps_node_sent_count(&tx->session->node, transaction->sender, "latest", &transaction->nonce, error));
    PS_TRY(check_nonce_is_free(tx, transaction, error));
    PS_TRY(ps_node_sent_count(&tx->session->node, transaction->sender, "pending", &pending, error));
    /* It may be this very settlement, from a store that was lost. */
    if (pending > transaction->nonce)
        return ps_fail(
            error, PS_LATER,
            "the operator has a pending transaction that this store does not know. It waits for that");
    return PS_OK;
}

/* Nodes want a tenth more for a replacement. */
static uint64_t raised(uint64_t fee_wei) {
    return fee_wei + fee_wei / 8 + 1;
}

static ps_status choose_fees(ps_pending_tx *tx, ps_pricing pricing, ps_transaction *transaction,
                             ps_error *error) {
    ps_block_header head;
    uint64_t price_wei;
    PS_TRY(ps_node_block(&tx->session->node, "latest", false, &head, error));
    PS_TRY(ps_node_quantity(&tx->session->node, "eth_gasPrice", json_array(), &price_wei, error));
    uint64_t least_wei = PS_MAX(head.base_fee_wei, 1),
             ceiling_wei = ps_signer_fee_ceiling(&tx->signer, transaction->gas);
    /* Tips buy nothing on this chain. */
    transaction->tip_wei = 0;
    const ps_epoch_record *record = &tx->epoch_status.epoch_record;
    if (pricing == PS_PRICE_FOLLOW)
        least_wei = PS_MAX(least_wei, ps_last_attempt(&tx->epoch_status.epoch_record).max_fee_wei + 1);
    for (size_t i = 0; pricing == PS_PRICE_OUTBID && i < record->attempt_count; i++) {
        const ps_transaction earlier = decoded(&record->attempts[i]);
        least_wei = PS_MAX(least_wei, raised(earlier.max_fee_wei));
        transaction->tip_wei = PS_MAX(transaction->tip_wei, raised(earlier.tip_wei));
    }
    if (pricing == PS_PRICE_OUTBID && record->attempt_count >= MOST_ATTEMPTS &&
        ps_tx_kind_of(transaction->data) == PS_TX_SETTLE)
        return ps_fail(error, PS_LATER, "it has been replaced %d times. Cancel it with submit --cancel",
                       MOST_ATTEMPTS);
    if (least_wei > ceiling_wei)
        return ps_fail(error, PS_LATER,
                       "it needs a fee of %" PRIu64 " wei for each of %" PRIu64
                       " gas, which is above signer.max_fee or signer.max_cost. Wait, or raise them",
                       least_wei, transaction->gas);
    uint64_t wanted_wei = PS_MAX(2 * price_wei, least_wei);
    transaction->max_fee_wei = PS_MIN(wanted_wei, ceiling_wei);
    return PS_OK;
}

/* Under the lock, since a replan or a discard may have come while the signer was at work. */
static ps_status record_attempt(ps_pending_tx *tx, const ps_transaction *transaction, const ps_buffer *raw,
                                ps_error *error) {
    ps_session *session = tx->session;
    ps_epoch_record *epoch_record = &tx->epoch_status.epoch_record;
    PS_TRY(ps_store_lock(session->store, NULL, error));
    PS_TRY(ps_store_epoch_status(session->store, tx->chain, tx->epoch, &tx->epoch_status, error));
    ps_buffer planned = {0};
    ps_call_encode(&tx->epoch_status.planned, &planned);
    bool current = tx->epoch_status.has_plan && ps_slice_equal(ps_buffer_slice(&planned), transaction->data);
    ps_buffer_free(&planned);
    if (ps_tx_kind_of(transaction->data) == PS_TX_SETTLE && !current)
        return ps_fail(error, PS_LATER, "the plan was changed while it was being signed. Nothing was sent");
    ps_attempt *attempt = PS_APPEND(epoch_record->attempts, epoch_record->attempt_count);
    ps_buffer_add_slice(&attempt->raw, ps_buffer_slice(raw));
    attempt->signed_at = time(NULL);
    epoch_record->sender = transaction->sender;
    epoch_record->nonce = transaction->nonce;
    epoch_record->mined_block = 0;
    ps_store_set_epoch_record(session->store, tx->epoch, epoch_record);
    PS_TRY(ps_note_signer(session, error));
    return ps_journal(session, tx->epoch, "signed", error,
                      "%s with nonce %" PRIu64 ", at most %" PRIu64 " wei a gas: %s",
                      ps_tx_kind_name(ps_tx_kind_of(transaction->data)), transaction->nonce,
                      transaction->max_fee_wei, ps_hash_text(ps_keccak(raw->data, raw->size)).text);
}

ps_status ps_pending_tx_sign(ps_pending_tx *tx, ps_slice calldata, uint64_t gas, ps_pricing pricing,
                             ps_error *error) {
    const ps_epoch_record *epoch_record = &tx->epoch_status.epoch_record;
    const ps_node *node = &tx->session->node;
    ps_transaction transaction = {node->chain_id,
                                  epoch_record->nonce,
                                  gas + gas * PS_GAS_MARGIN_PERCENT / 100,
                                  0,
                                  0,
                                  epoch_record->sender,
                                  node->contract,
                                  calldata};
    if (epoch_record->attempt_count == 0)
        PS_TRY(choose_nonce(tx, &transaction, error));
    PS_TRY(choose_fees(tx, pricing, &transaction, error));
    ps_buffer raw = {0};
    ps_status status = ps_sign(&tx->signer, &transaction, &raw, error);
    if (status == PS_OK)
        status = ps_store_finish(tx->session->store, record_attempt(tx, &transaction, &raw, error), error);
    ps_buffer_free(&raw);
    return status;
}

ps_broadcast ps_pending_tx_broadcast(ps_pending_tx *tx) {
    const ps_epoch_record *record = &tx->epoch_status.epoch_record;
    return ps_node_broadcast(&tx->session->node,
                             ps_buffer_slice(&record->attempts[record->attempt_count - 1].raw));
}

ps_status ps_pending_tx_find_receipt(ps_pending_tx *tx, ps_receipt *receipt, ps_error *error) {
    const ps_epoch_record *epoch_record = &tx->epoch_status.epoch_record;
    *receipt = (ps_receipt){0};
    for (size_t i = epoch_record->attempt_count; i-- > 0 && !receipt->found;) {
        uint64_t outcome = 0;
        receipt->hash = ps_keccak(epoch_record->attempts[i].raw.data, epoch_record->attempts[i].raw.size);
        ps_rpc_call call = {.method = "eth_getTransactionReceipt",
                            .params = json_pack("[s]", ps_hash_text(receipt->hash).text),
                            .want = PS_WANT_OBJECT_OR_NULL};
        const ps_status status = ps_rpc_ask(tx->session->node.rpc, &call, 1, error);
        const json_t *answer = call.result;
        receipt->unknown |= call.outcome == PS_RPC_NOT_YET;
        receipt->found = ps_json_to_u64(json_object_get(answer, "blockNumber"), &receipt->block) &&
                         ps_json_to_u64(json_object_get(answer, "status"), &outcome);
        receipt->succeeded = outcome == 1;
        receipt->kind = ps_tx_kind_of(decoded(&epoch_record->attempts[i]).data);
        ps_rpc_call_free(&call);
        PS_TRY(status);
    }
    return PS_OK;
}

ps_status ps_pending_tx_is_retired(ps_pending_tx *tx, bool *retired, ps_error *error) {
    const ps_epoch_record *record = &tx->epoch_status.epoch_record;
    ps_address current;
    PS_TRY(ps_find_operator(tx->session, &current, error));
    *retired = !ps_address_equal(current, record->sender);
    if (!*retired || !tx->epoch_status.has_plan || tx->epoch_status.stage >= PS_STAGE_SETTLED)
        return PS_OK;
    /* chain.operator may just be wrong, so the contract has to show that it has changed. */
    ps_buffer calldata = {0};
    uint64_t gas;
    ps_error ignored;
    ps_call_encode(&tx->epoch_status.planned, &calldata);
    *retired =
        ps_node_simulate(&tx->session->node, record->sender, ps_buffer_slice(&calldata), &gas, &ignored) ==
            PS_REFUSED &&
        ps_node_simulate(&tx->session->node, current, ps_buffer_slice(&calldata), &gas, &ignored) == PS_OK;
    ps_buffer_free(&calldata);
    return PS_OK;
}

/* The games that a mined claim paid. It passes over those that somebody else had claimed, which only the
 * state before it shows. Where the node no longer has that, none is named. */
static size_t find_paid_games(ps_pending_tx *tx, const ps_receipt *receipt, uint32_t *epoch,
                              uint32_t **games) {
    const ps_epoch_record *record = &tx->epoch_status.epoch_record;
    size_t count, paid = 0;
    /* A cancellation may have followed, but all of a record's claims are one call. */
    if (!ps_claim_many_decode(decoded(&record->attempts[0]).data, epoch, games, &count)) {
        *games = NULL;
        return 0;
    }
    ps_reads reads = {0};
    ps_error ignored;
    for (size_t i = 0; i < count; i++)
        ps_reads_add(&reads, "claimed(uint256,uint256)", *epoch, (*games)[i]);
    const bool known = ps_reads_run(&tx->session->node, receipt->block - 1, &reads, &ignored) == PS_OK;
    for (size_t i = 0; known && i < count; i++) {
        uint64_t claimed;
        if (ps_read_word_u64(ps_reads_result(&reads, i), 0, &claimed) && !claimed)
            (*games)[paid++] = (*games)[i];
    }
    ps_reads_clear(&reads);
    return paid;
}

ps_status ps_pending_tx_land(ps_pending_tx *tx, ps_tx_fate fate, const ps_receipt *receipt,
                             const char *detail, ps_error *error) {
    static const char *const events[] = {
        [PS_FATE_MINED] = "mined",          [PS_FATE_MINED_UNSEEN] = "mined",
        [PS_FATE_REVERTED] = "reverted",    [PS_FATE_HARVESTED] = "harvested",
        [PS_FATE_CLAIMED] = "claimed",      [PS_FATE_CANCELLED] = "cancelled",
        [PS_FATE_SUPERSEDED] = "superseded"};
    ps_store *store = tx->session->store;
    ps_epoch_record *record = &tx->epoch_status.epoch_record;
    uint32_t claimed_epoch = 0, *games = NULL;
    const size_t paid = fate == PS_FATE_CLAIMED ? find_paid_games(tx, receipt, &claimed_epoch, &games) : 0;
    ps_status status;
    PS_CHECK(ps_store_lock(store, NULL, error));
    PS_CHECK(ps_store_epoch_status(store, tx->chain, tx->epoch, &tx->epoch_status, error));
    if (paid > 0)
        PS_CHECK(ps_store_note_claim(store, claimed_epoch, games, paid, receipt->hash, error));
    if (fate == PS_FATE_MINED)
        PS_CHECK(ps_store_note_settling(store, tx->epoch, receipt->hash, error));
    if (fate == PS_FATE_MINED || fate == PS_FATE_MINED_UNSEEN)
        record->mined_block = receipt->found ? receipt->block : tx->chain->vault.block;
    else
        ps_epoch_record_drop_attempts(record);
    ps_store_set_epoch_record(store, tx->epoch, record);
    status = ps_journal(tx->session, tx->epoch, events[fate], error, "%s", detail);
done:
    free(games);
    return ps_store_finish(store, status, error);
}
