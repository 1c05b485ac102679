#include "cli/sending/flight.h"

#include <inttypes.h>
#include <time.h>

#include "base/memory.h"
#include "cli/connection.h"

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

ps_transaction ps_flight_last(const ps_flight *flight) {
    PS_ASSERT(flight->book.standing.attempt_count > 0);
    return decoded(&flight->book.standing.attempts[flight->book.standing.attempt_count - 1]);
}

static ps_status count_sent(ps_flight *flight, ps_address sender, const char *tag, uint64_t *count,
                            ps_error *error) {
    return ps_node_quantity(&flight->run->node, "eth_getTransactionCount",
                            json_pack("[os]", ps_json_hex(&sender, sizeof sender), tag), count, error);
}

ps_status ps_flight_is_spent(ps_flight *flight, bool *spent, ps_error *error) {
    uint64_t count;
    PS_TRY(count_sent(flight, flight->book.standing.sender, ps_quantity_text(flight->view->vault.block).text,
                      &count, error));
    *spent = count > flight->book.standing.nonce;
    return PS_OK;
}

/* One transaction is under way at a time, so two epochs can never share a nonce. */
static ps_status check_nonce_is_free(ps_flight *flight, const ps_transaction *transaction, ps_error *error) {
    ps_store *store = flight->run->store;
    ps_status status = PS_OK;
    for (ps_key key = {.kind = PS_RECORD_STANDING}; status == PS_OK && ps_store_seek(store, &key);
         key.major++) {
        ps_standing other = {0};
        status = ps_store_standing(store, (uint32_t)key.major, &other, error);
        if (status == PS_OK &&
            ps_standing_is_under_way(&other,
                                     ps_vault_is_settled(&flight->view->vault, (uint32_t)key.major)) &&
            ps_address_equal(other.sender, transaction->sender) && other.nonce >= transaction->nonce)
            status = ps_fail(error, PS_LATER, "it waits for the transaction with nonce %" PRIu64 ", of %s",
                             other.nonce,
                             key.major == PS_NO_EPOCH ? "a harvest"
                                                      : ps_epoch_name(flight->run, (uint32_t)key.major).text);
        ps_standing_free(&other);
    }
    return status;
}

static ps_status choose_nonce(ps_flight *flight, ps_transaction *transaction, ps_error *error) {
    uint64_t pending;
    PS_TRY(ps_find_operator(flight->run, &transaction->sender, error));
    PS_TRY(count_sent(flight, transaction->sender, "latest", &transaction->nonce, error));
    PS_TRY(check_nonce_is_free(flight, transaction, error));
    PS_TRY(count_sent(flight, transaction->sender, "pending", &pending, error));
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

static ps_status choose_fees(ps_flight *flight, ps_transaction *transaction, ps_error *error) {
    ps_block_header head;
    uint64_t price_wei;
    PS_TRY(ps_node_block(&flight->run->node, "latest", false, &head, error));
    PS_TRY(ps_node_quantity(&flight->run->node, "eth_gasPrice", json_array(), &price_wei, error));
    uint64_t least_wei = PS_MAX(head.base_fee_wei, 1),
             ceiling_wei = ps_signer_fee_ceiling(&flight->signer, transaction->gas);
    /* Tips buy nothing on this chain. */
    transaction->tip_wei = 0;
    if (flight->book.standing.attempt_count > 0) {
        ps_transaction last = ps_flight_last(flight);
        least_wei = PS_MAX(least_wei, raised(last.max_fee_wei));
        transaction->tip_wei = raised(last.tip_wei);
    }
    if (flight->book.standing.attempt_count >= MOST_ATTEMPTS && ps_is_settle(transaction->data))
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
static ps_status record_attempt(ps_flight *flight, const ps_transaction *transaction, const ps_buffer *raw,
                                ps_error *error) {
    ps_run_state *run = flight->run;
    ps_standing *standing = &flight->book.standing;
    PS_TRY(ps_store_lock(run->store, NULL, error));
    PS_TRY(ps_store_book(run->store, flight->view, flight->epoch, &flight->book, error));
    ps_buffer planned = {0};
    ps_call_encode(&flight->book.planned, &planned);
    bool current = flight->book.has_plan && ps_slice_equal(ps_buffer_slice(&planned), transaction->data);
    ps_buffer_free(&planned);
    if (ps_is_settle(transaction->data) && !current)
        return ps_fail(error, PS_LATER, "the plan was changed while it was being signed. Nothing was sent");
    ps_attempt *attempt = PS_APPEND(standing->attempts, standing->attempt_count);
    ps_buffer_add_slice(&attempt->raw, ps_buffer_slice(raw));
    attempt->signed_at = time(NULL);
    standing->sender = transaction->sender;
    standing->nonce = transaction->nonce;
    standing->mined_block = 0;
    ps_store_set_standing(run->store, flight->epoch, standing);
    return ps_journal(run, flight->epoch, "signed", error,
                      "%s with nonce %" PRIu64 ", at most %" PRIu64 " wei a gas: %s",
                      ps_is_settle(transaction->data) ? "settle" : "harvest", transaction->nonce,
                      transaction->max_fee_wei, ps_hash_text(ps_keccak(raw->data, raw->size)).text);
}

ps_status ps_flight_sign(ps_flight *flight, ps_slice calldata, uint64_t gas, ps_error *error) {
    const ps_standing *standing = &flight->book.standing;
    const ps_node *node = &flight->run->node;
    ps_transaction transaction = {
        node->chain_id, standing->nonce, gas + gas * GAS_MARGIN_PERCENT / 100, 0, 0, standing->sender,
        node->contract, calldata};
    if (standing->attempt_count == 0)
        PS_TRY(choose_nonce(flight, &transaction, error));
    PS_TRY(choose_fees(flight, &transaction, error));
    ps_buffer raw = {0};
    ps_status status = ps_sign(&flight->signer, &transaction, &raw, error);
    if (status == PS_OK)
        status =
            ps_store_finish(flight->run->store, record_attempt(flight, &transaction, &raw, error), error);
    ps_buffer_free(&raw);
    return status;
}

void ps_flight_broadcast(ps_flight *flight, ps_phrase *complaint) {
    const ps_buffer *raw = &flight->book.standing.attempts[flight->book.standing.attempt_count - 1].raw;
    ps_rpc_call call = {.method = "eth_sendRawTransaction",
                        .params = json_pack("[o]", ps_json_hex(raw->data, raw->size)),
                        .want = PS_WANT_SOME_DATA};
    ps_rpc_exchange(flight->run->node.rpc, &call, 1);
    *complaint = call.outcome == PS_RPC_ANSWERED ? ps_phrase_of("%s", "")
                                                 : ps_phrase_of(" (the node said: %s)", call.fault.text);
    ps_rpc_call_free(&call);
}

ps_status ps_flight_find_receipt(ps_flight *flight, ps_receipt *receipt, ps_error *error) {
    const ps_standing *standing = &flight->book.standing;
    *receipt = (ps_receipt){0};
    for (size_t i = standing->attempt_count; i-- > 0 && !receipt->found;) {
        json_t *answer;
        uint64_t outcome = 0;
        receipt->hash = ps_keccak(standing->attempts[i].raw.data, standing->attempts[i].raw.size);
        PS_TRY(ps_node_ask(&flight->run->node, "eth_getTransactionReceipt",
                           json_pack("[s]", ps_hash_text(receipt->hash).text), PS_WANT_OBJECT_OR_NULL,
                           &answer, error));
        receipt->found = ps_json_to_u64(json_object_get(answer, "blockNumber"), &receipt->block) &&
                         ps_json_to_u64(json_object_get(answer, "status"), &outcome);
        receipt->succeeded = outcome == 1;
        receipt->was_settle = ps_is_settle(decoded(&standing->attempts[i]).data);
        json_decref(answer);
    }
    return PS_OK;
}

static ps_status record_landing(ps_flight *flight, uint64_t block, const char *event, const char *detail,
                                ps_error *error) {
    ps_store *store = flight->run->store;
    PS_TRY(ps_store_lock(store, NULL, error));
    PS_TRY(ps_store_book(store, flight->view, flight->epoch, &flight->book, error));
    flight->book.standing.mined_block = block;
    if (block == 0)
        ps_standing_drop_attempts(&flight->book.standing);
    ps_store_set_standing(store, flight->epoch, &flight->book.standing);
    return ps_journal(flight->run, flight->epoch, event, error, "%s", detail);
}

ps_status ps_flight_land(ps_flight *flight, uint64_t block, const char *event, const char *detail,
                         ps_error *error) {
    return ps_store_finish(flight->run->store, record_landing(flight, block, event, detail, error), error);
}
