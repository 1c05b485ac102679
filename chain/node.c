#include "chain/node.h"

#include <inttypes.h>
#include <string.h>

#include "base/memory.h"
#include "engine/cause.h"

enum { FIRST_MULTICALL_SIZE = 500 };

ps_phrase ps_quantity_text(uint64_t number) {
    return ps_phrase_of("0x%" PRIx64, number);
}

json_t *ps_call_object(ps_address to, ps_slice data) {
    return json_pack("{so so}", "to", ps_json_hex(&to, sizeof to), "data", ps_json_hex(data.data, data.size));
}

ps_status ps_node_ask(ps_node *node, const char *method, json_t *params, ps_rpc_want want, json_t **result,
                      ps_error *error) {
    ps_rpc_call call = {.method = method, .params = params, .want = want};
    ps_status status = ps_rpc_ask(node->rpc, &call, 1, error);
    if (status == PS_OK && call.outcome == PS_RPC_REVERTED)
        status = ps_rpc_give_up(node->rpc, &call, error);
    *result = status == PS_OK ? json_incref(call.result) : NULL;
    ps_rpc_call_free(&call);
    return status;
}

ps_status ps_node_quantity(ps_node *node, const char *method, json_t *params, uint64_t *number,
                           ps_error *error) {
    json_t *result;
    PS_TRY(ps_node_ask(node, method, params, PS_WANT_QUANTITY, &result, error));
    bool fits = ps_json_to_u64(result, number) && *number <= INT64_MAX;
    json_decref(result);
    return fits ? PS_OK
                : ps_fail(error, PS_LATER, "the node's answer to %s is too large to be true. Try again later",
                          method);
}

static ps_status has_code(ps_node *node, ps_address address, bool *found, ps_error *error) {
    json_t *code;
    PS_TRY(ps_node_ask(node, "eth_getCode",
                       json_pack("[os]", ps_json_hex(&address, sizeof address), "latest"), PS_WANT_DATA,
                       &code, error));
    *found = ps_json_slice(code).size > 2;
    json_decref(code);
    return PS_OK;
}

ps_status ps_node_check(ps_node *node, ps_error *error) {
    if (node->checked)
        return PS_OK;
    uint64_t chain_id;
    PS_TRY(ps_node_quantity(node, "eth_chainId", json_array(), &chain_id, error));
    if (chain_id != node->chain_id)
        return ps_fail(error, PS_REFUSED,
                       "the node is on chain %" PRIu64 ", but chain.id is %" PRIu64
                       ". Mend chain.rpc or chain.id",
                       chain_id, node->chain_id);
    bool found = false;
    /* A sick node answers "0x" to anything, so that is asked again before it is believed. */
    for (unsigned attempt = 0;
         !found && attempt < 3 && (attempt == 0 || ps_rpc_back_off(node->rpc, attempt - 1)); attempt++)
        PS_TRY(has_code(node, node->contract, &found, error));
    if (!found)
        return ps_fail(error, PS_REFUSED, "there is no code at %s on chain %" PRIu64 ". Mend chain.contract",
                       ps_address_text(node->contract).text, chain_id);
    PS_TRY(has_code(node, node->multicall, &node->has_multicall, error));
    node->multicall_size = FIRST_MULTICALL_SIZE;
    node->checked = true;
    return PS_OK;
}

ps_status ps_node_block(ps_node *node, const char *tag, bool optional, ps_block_header *header,
                        ps_error *error) {
    json_t *block;
    uint64_t timestamp = 0;
    *header = (ps_block_header){0};
    PS_TRY(ps_node_ask(node, "eth_getBlockByNumber", json_pack("[sb]", tag, false),
                       optional ? PS_WANT_OBJECT_OR_NULL : PS_WANT_OBJECT, &block, error));
    bool valid =
        json_is_null(block) ||
        (ps_json_to_u64(json_object_get(block, "number"), &header->number) && header->number <= INT64_MAX &&
         ps_json_to_u64(json_object_get(block, "timestamp"), &timestamp) && timestamp < UINT64_C(1) << 40 &&
         ps_hash_parse(ps_json_slice(json_object_get(block, "hash")), &header->hash));
    ps_json_to_u64(json_object_get(block, "baseFeePerGas"), &header->base_fee_wei);
    header->timestamp = (int64_t)timestamp;
    json_decref(block);
    return valid ? PS_OK : ps_fail(error, PS_LATER, "the node gave a malformed block. Try again later");
}

ps_status ps_node_sent_count(ps_node *node, ps_address sender, const char *tag, uint64_t *count,
                             ps_error *error) {
    return ps_node_quantity(node, "eth_getTransactionCount",
                            json_pack("[os]", ps_json_hex(&sender, sizeof sender), tag), count, error);
}

ps_status ps_node_balance(ps_node *node, ps_address address, const char *tag, mpz_t balance_wei,
                          ps_error *error) {
    json_t *balance;
    PS_TRY(ps_node_ask(node, "eth_getBalance", json_pack("[os]", ps_json_hex(&address, sizeof address), tag),
                       PS_WANT_QUANTITY, &balance, error));
    ps_json_to_big(balance, balance_wei);
    json_decref(balance);
    return PS_OK;
}

ps_status ps_node_operator(ps_node *node, ps_address *address, ps_error *error) {
    ps_buffer data = {0};
    json_t *result;
    ps_add_selector(&data, "operator()");
    ps_status status = ps_node_ask(
        node, "eth_call", json_pack("[os]", ps_call_object(node->contract, ps_buffer_slice(&data)), "latest"),
        PS_WANT_SOME_DATA, &result, error);
    ps_slice word = ps_json_slice(result);
    if (status == PS_OK &&
        (word.size != 66 || !ps_hex_decode(word.data + 26, sizeof *address, address->bytes)))
        status = ps_fail(error, PS_LATER,
                         "the node's answer to operator() is no address. Try again, or set chain.operator");
    json_decref(result);
    ps_buffer_free(&data);
    return status;
}

static ps_status refuse_revert(const ps_node *node, const ps_rpc_call *call, ps_address sender,
                               ps_error *error) {
    ps_buffer data = {0}, reason = {0};
    if (ps_hex_parse(ps_json_slice(call->result), &data))
        ps_abi_explain_revert(&node->abi, ps_buffer_slice(&data), &reason);
    ps_error_set(error, PS_REFUSED, "the call would revert when sent from %s, with %s",
                 ps_address_text(sender).text, reason.size ? reason.data : call->fault.text);
    ps_buffer_free(&data);
    ps_buffer_free(&reason);
    error->cause = PS_CAUSE_REVERT;
    return PS_REFUSED;
}

ps_status ps_node_simulate(ps_node *node, ps_address sender, ps_slice calldata, uint64_t *gas,
                           ps_error *error) {
    json_t *object = ps_call_object(node->contract, calldata);
    ps_json_set(object, "from", ps_json_hex(&sender, sizeof sender));
    ps_rpc_call calls[] = {
        {.method = "eth_call", .params = json_pack("[Os]", object, "latest"), .want = PS_WANT_DATA},
        {.method = "eth_estimateGas",
         .params = json_pack("[os]", object, "latest"),
         .want = PS_WANT_QUANTITY}};
    ps_status status = PS_OK;
    for (size_t i = 0; i < 2 && status == PS_OK; i++) {
        status = ps_rpc_ask(node->rpc, &calls[i], 1, error);
        if (status == PS_OK && calls[i].outcome == PS_RPC_REVERTED)
            status = refuse_revert(node, &calls[i], sender, error);
    }
    if (status == PS_OK && (!ps_json_to_u64(calls[1].result, gas) || *gas == 0 || *gas > UINT32_MAX))
        status = ps_fail(error, PS_LATER, "the node's gas estimate cannot be true. Try again later");
    ps_rpc_call_free(&calls[0]);
    ps_rpc_call_free(&calls[1]);
    return status;
}

ps_status ps_node_try(ps_node *node, ps_address sender, ps_slice calldata, uint64_t most_gas, uint64_t *gas,
                      ps_error *error) {
    /* Only the estimate counts the L1 data. */
    enum { L1_GAS = 2000000 };
    const struct {
        const char *method;
        ps_rpc_want want;
        uint64_t gas;
    } steps[] = {{"eth_call", PS_WANT_DATA, most_gas},
                 {"eth_estimateGas", PS_WANT_QUANTITY, most_gas + L1_GAS}};
    for (size_t i = 0; i < PS_COUNT(steps); i++) {
        json_t *object = ps_call_object(node->contract, calldata);
        ps_json_set(object, "from", ps_json_hex(&sender, sizeof sender));
        ps_json_set(object, "gas", json_string(ps_quantity_text(steps[i].gas).text));
        ps_rpc_call call = {steps[i].method, json_pack("[os]", object, "latest"), steps[i].want,
                            .may_run_out_of_gas = true};
        const ps_status status = ps_rpc_ask(node->rpc, &call, 1, error);
        const bool passes = call.outcome == PS_RPC_ANSWERED &&
                            (i == 0 || (ps_json_to_u64(call.result, gas) && *gas <= steps[i].gas));
        ps_rpc_call_free(&call);
        if (status != PS_OK || !passes) {
            *gas = 0;
            return status;
        }
    }
    return PS_OK;
}

ps_broadcast ps_node_broadcast(ps_node *node, ps_slice raw) {
    ps_rpc_call call = {.method = "eth_sendRawTransaction",
                        .params = json_pack("[o]", ps_json_hex(raw.data, raw.size)),
                        .want = PS_WANT_SOME_DATA};
    ps_rpc_exchange(node->rpc, &call, 1);
    ps_rpc_call_free(&call);
    if (call.outcome == PS_RPC_ANSWERED)
        return (ps_broadcast){0};
    /* Nodes share no error codes, only these words. */
    static const struct {
        const char *words;
        ps_broadcast_answer answer;
    } complaints[] = {{"insufficient funds", PS_BROADCAST_NO_FUNDS},
                      {"underpriced", PS_BROADCAST_UNDERPRICED},
                      {"already known", PS_BROADCAST_KNOWN},
                      {"already imported", PS_BROADCAST_KNOWN}};
    for (size_t i = 0; i < PS_COUNT(complaints); i++)
        if (strcasestr(call.fault.text, complaints[i].words))
            return (ps_broadcast){complaints[i].answer, call.fault};
    return (ps_broadcast){PS_BROADCAST_OTHER, call.fault};
}
