#include "workflow/outbox/pending_tx.h"

#include <inttypes.h>
#include <time.h>

#include "base/memory.h"
#include "store/records/chain_state.h"
#include "workflow/chain/connection.h"

/* The estimate has a part for L1 data that varies. */
enum { GAS_MARGIN_PERCENT = 30, MOST_ATTEMPTS = 64 };

bool ps_is_settle(ps_slice calldata) {
    return calldata.size > PS_SELECTOR_BYTES;
}

static ps_transaction decoded(const ps_attempt *attempt) {
    ps_transaction transaction;
    const char *fault = ps_transaction_decode(ps_buffer_slice(&attempt->raw), &transaction);
    PS_ASSERT(!fault);
    return transaction;
}

ps_transaction ps_pending_tx_last(const ps_pending_tx *tx) {
    PS_ASSERT(tx->epoch_status.epoch_record.attempt_count > 0);
    return decoded(&tx->epoch_status.epoch_record.attempts[tx->epoch_status.epoch_record.attempt_count - 1]);
}

static ps_status count_sent(ps_pending_tx *tx, ps_address sender, const char *tag, uint64_t *count,
                            ps_error *error) {
    return ps_node_quantity(&tx->run->node, "eth_getTransactionCount",
                            json_pack("[os]", ps_json_hex(&sender, sizeof sender), tag), count, error);
}

ps_status ps_pending_tx_is_spent(ps_pending_tx *tx, bool *spent, ps_error *error) {
    uint64_t count;
    PS_TRY(count_sent(tx, tx->epoch_status.epoch_record.sender, ps_quantity_text(tx->chain->vault.block).text,
                      &count, error));
    *spent = count > tx->epoch_status.epoch_record.nonce;
    return PS_OK;
}

/* One transaction is under way at a time, so two epochs can never share a nonce. */
static ps_status check_nonce_is_free(ps_pending_tx *tx, const ps_transaction *transaction, ps_error *error) {
    ps_store *store = tx->run->store;
    ps_status status = PS_OK;
    for (ps_key key = {.kind = PS_RECORD_EPOCH}; status == PS_OK && ps_store_seek(store, &key); key.major++) {
        ps_epoch_record other = {0};
        status = ps_store_epoch_record(store, (uint32_t)key.major, &other, error);
        if (status == PS_OK &&
            ps_epoch_record_is_under_way(&other,
                                         ps_vault_is_settled(&tx->chain->vault, (uint32_t)key.major)) &&
            ps_address_equal(other.sender, transaction->sender) && other.nonce >= transaction->nonce)
            status = ps_fail(
                error, PS_LATER, "it waits for the transaction with nonce %" PRIu64 ", of %s", other.nonce,
                key.major == PS_NO_EPOCH ? "a harvest" : ps_epoch_name(tx->run, (uint32_t)key.major).text);
        ps_epoch_record_free(&other);
    }
    return status;
}

static ps_status choose_nonce(ps_pending_tx *tx, ps_transaction *transaction, ps_error *error) {
    uint64_t pending;
    PS_TRY(ps_find_operator(tx->run, &transaction->sender, error));
    PS_TRY(count_sent(tx, transaction->sender, "latest", &transaction->nonce, error));
    PS_TRY(check_nonce_is_free(tx, transaction, error));
    PS_TRY(count_sent(tx, transaction->sender, "pending", &pending, error));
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

static ps_status choose_fees(ps_pending_tx *tx, ps_transaction *transaction, ps_error *error) {
    ps_block_header head;
    uint64_t price_wei;
    PS_TRY(ps_node_block(&tx->run->node, "latest", false, &head, error));
    PS_TRY(ps_node_quantity(&tx->run->node, "eth_gasPrice", json_array(), &price_wei, error));
    uint64_t least_wei = PS_MAX(head.base_fee_wei, 1),
             ceiling_wei = ps_signer_fee_ceiling(&tx->signer, transaction->gas);
    /* Tips buy nothing on this chain. */
    transaction->tip_wei = 0;
    if (tx->epoch_status.epoch_record.attempt_count > 0) {
        ps_transaction last = ps_pending_tx_last(tx);
        least_wei = PS_MAX(least_wei, raised(last.max_fee_wei));
        transaction->tip_wei = raised(last.tip_wei);
    }
    if (tx->epoch_status.epoch_record.attempt_count >= MOST_ATTEMPTS && ps_is_settle(transaction->data))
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
    ps_run_state *run = tx->run;
    ps_epoch_record *epoch_record = &tx->epoch_status.epoch_record;
    PS_TRY(ps_store_lock(run->store, NULL, error));
    PS_TRY(ps_store_epoch_status(run->store, tx->chain, tx->epoch, &tx->epoch_status, error));
    ps_buffer planned = {0};
    ps_call_encode(&tx->epoch_status.planned, &planned);
    bool current = tx->epoch_status.has_plan && ps_slice_equal(ps_buffer_slice(&planned), transaction->data);
    ps_buffer_free(&planned);
    if (ps_is_settle(transaction->data) && !current)
        return ps_fail(error, PS_LATER, "the plan was changed while it was being signed. Nothing was sent");
    ps_attempt *attempt = PS_APPEND(epoch_record->attempts, epoch_record->attempt_count);
    ps_buffer_add_slice(&attempt->raw, ps_buffer_slice(raw));
    attempt->signed_at = time(NULL);
    epoch_record->sender = transaction->sender;
    epoch_record->nonce = transaction->nonce;
    epoch_record->mined_block = 0;
    ps_store_set_epoch_record(run->store, tx->epoch, epoch_record);
    return ps_journal(run, tx->epoch, "signed", error,
                      "%s with nonce %" PRIu64 ", at most %" PRIu64 " wei a gas: %s",
                      ps_is_settle(transaction->data) ? "settle" : "harvest", transaction->nonce,
                      transaction->max_fee_wei, ps_hash_text(ps_keccak(raw->data, raw->size)).text);
}

ps_status ps_pending_tx_sign(ps_pending_tx *tx, ps_slice calldata, uint64_t gas, ps_error *error) {
    const ps_epoch_record *epoch_record = &tx->epoch_status.epoch_record;
    const ps_node *node = &tx->run->node;
    ps_transaction transaction = {node->chain_id,
                                  epoch_record->nonce,
                                  gas + gas * GAS_MARGIN_PERCENT / 100,
                                  0,
                                  0,
                                  epoch_record->sender,
                                  node->contract,
                                  calldata};
    if (epoch_record->attempt_count == 0)
        PS_TRY(choose_nonce(tx, &transaction, error));
    PS_TRY(choose_fees(tx, &transaction, error));
    ps_buffer raw = {0};
    ps_status status = ps_sign(&tx->signer, &transaction, &raw, error);
    if (status == PS_OK)
        status = ps_store_finish(tx->run->store, record_attempt(tx, &transaction, &raw, error), error);
    ps_buffer_free(&raw);
    return status;
}

void ps_pending_tx_broadcast(ps_pending_tx *tx, ps_phrase *complaint) {
    const ps_buffer *raw =
        &tx->epoch_status.epoch_record.attempts[tx->epoch_status.epoch_record.attempt_count - 1].raw;
    ps_rpc_call call = {.method = "eth_sendRawTransaction",
                        .params = json_pack("[o]", ps_json_hex(raw->data, raw->size)),
                        .want = PS_WANT_SOME_DATA};
    ps_rpc_exchange(tx->run->node.rpc, &call, 1);
    *complaint = call.outcome == PS_RPC_ANSWERED ? ps_phrase_of("%s", "")
                                                 : ps_phrase_of(" (the node said: %s)", call.fault.text);
    ps_rpc_call_free(&call);
}

ps_status ps_pending_tx_find_receipt(ps_pending_tx *tx, ps_receipt *receipt, ps_error *error) {
    const ps_epoch_record *epoch_record = &tx->epoch_status.epoch_record;
    *receipt = (ps_receipt){0};
    for (size_t i = epoch_record->attempt_count; i-- > 0 && !receipt->found;) {
        json_t *answer;
        uint64_t outcome = 0;
        receipt->hash = ps_keccak(epoch_record->attempts[i].raw.data, epoch_record->attempts[i].raw.size);
        PS_TRY(ps_node_ask(&tx->run->node, "eth_getTransactionReceipt",
                           json_pack("[s]", ps_hash_text(receipt->hash).text), PS_WANT_OBJECT_OR_NULL,
                           &answer, error));
        receipt->found = ps_json_to_u64(json_object_get(answer, "blockNumber"), &receipt->block) &&
                         ps_json_to_u64(json_object_get(answer, "status"), &outcome);
        receipt->succeeded = outcome == 1;
        receipt->was_settle = ps_is_settle(decoded(&epoch_record->attempts[i]).data);
        json_decref(answer);
    }
    return PS_OK;
}

static ps_status record_landing(ps_pending_tx *tx, uint64_t block, const char *event, const char *detail,
                                ps_error *error) {
    ps_store *store = tx->run->store;
    PS_TRY(ps_store_lock(store, NULL, error));
    PS_TRY(ps_store_epoch_status(store, tx->chain, tx->epoch, &tx->epoch_status, error));
    tx->epoch_status.epoch_record.mined_block = block;
    if (block == 0)
        ps_epoch_record_drop_attempts(&tx->epoch_status.epoch_record);
    ps_store_set_epoch_record(store, tx->epoch, &tx->epoch_status.epoch_record);
    return ps_journal(tx->run, tx->epoch, event, error, "%s", detail);
}

ps_status ps_pending_tx_land(ps_pending_tx *tx, uint64_t block, const char *event, const char *detail,
                             ps_error *error) {
    return ps_store_finish(tx->run->store, record_landing(tx, block, event, detail, error), error);
}
