#include "chain/contract/reads.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

enum { CALLS_AT_ONCE = 1000, LEAST_MULTICALL_SIZE = 8 };

void ps_reads_add(ps_reads *reads, const char *signature, uint64_t first, uint64_t second) {
    ps_read *read = PS_APPEND(reads->items, reads->count);
    read->signature = signature;
    if (reads->count > 1 && read[-1].signature == signature)
        ps_buffer_add(&read->calldata, read[-1].calldata.data, PS_SELECTOR_BYTES);
    else
        ps_add_selector(&read->calldata, signature);
    if (strstr(signature, "(uint256"))
        ps_add_word_u64(&read->calldata, first);
    if (strchr(signature, ','))
        ps_add_word_u64(&read->calldata, second);
}

ps_slice ps_reads_result(const ps_reads *reads, size_t number) {
    PS_ASSERT(number < reads->count);
    return ps_buffer_slice(&reads->items[number].result);
}

void ps_reads_clear(ps_reads *reads) {
    for (size_t i = 0; i < reads->count; i++) {
        ps_buffer_free(&reads->items[i].calldata);
        ps_buffer_free(&reads->items[i].result);
    }
    free(reads->items);
    *reads = (ps_reads){0};
}

static ps_rpc_call view_call(ps_address to, ps_slice data, uint64_t block) {
    return (ps_rpc_call){.method = "eth_call",
                         .params = json_pack("[os]", ps_call_object(to, data), ps_quantity_text(block).text),
                         .want = PS_WANT_SOME_DATA};
}

static ps_status read_directly(ps_node *node, uint64_t block, ps_read *reads, size_t count, bool may_revert,
                               ps_error *error) {
    ps_rpc_call *calls = ps_alloc(count, sizeof *calls);
    for (size_t i = 0; i < count; i++)
        calls[i] = view_call(node->contract, ps_buffer_slice(&reads[i].calldata), block);
    ps_status status = ps_rpc_ask(node->rpc, calls, count, error);
    for (size_t i = 0; i < count; i++) {
        ps_buffer *result = &reads[i].result;
        if (calls[i].outcome == PS_RPC_ANSWERED)
            ps_hex_parse(ps_json_slice(calls[i].result), result);
        if (status == PS_OK && calls[i].outcome == PS_RPC_REVERTED && !may_revert)
            status = ps_fail(error, PS_REFUSED,
                             "the contract's %s reverts. Is chain.contract the address of Sandbox.sol?",
                             reads[i].signature);
        if (status == PS_OK && calls[i].outcome == PS_RPC_ANSWERED && result->size % PS_WORD_BYTES)
            status = ps_fail(error, PS_LATER, "the node's answer to %s is cut short. Try again later",
                             reads[i].signature);
        ps_rpc_call_free(&calls[i]);
    }
    free(calls);
    return status;
}

static size_t padded(size_t size) {
    return (size + PS_WORD_BYTES - 1) / PS_WORD_BYTES * PS_WORD_BYTES;
}

static void encode_aggregate(const ps_node *node, const ps_read *reads, size_t count, ps_buffer *out) {
    static const char zeros[PS_WORD_BYTES];
    ps_add_selector(out, "aggregate3((address,bool,bytes)[])");
    ps_add_word_u64(out, PS_WORD_BYTES);
    ps_add_word_u64(out, count);
    for (size_t i = 0, offset = count * PS_WORD_BYTES; i < count;
         offset += 4 * PS_WORD_BYTES + padded(reads[i++].calldata.size))
        ps_add_word_u64(out, offset);
    for (size_t i = 0; i < count; i++) {
        const ps_buffer *data = &reads[i].calldata;
        ps_buffer_add(out, zeros, PS_WORD_BYTES - sizeof node->contract);
        ps_buffer_add(out, &node->contract, sizeof node->contract);
        ps_add_word_u64(out, false); /* No failure is allowed: running out of gas would look like one. */
        ps_add_word_u64(out, 3 * PS_WORD_BYTES);
        ps_add_word_u64(out, data->size);
        ps_buffer_add_slice(out, ps_buffer_slice(data));
        ps_buffer_add(out, zeros, padded(data->size) - data->size);
    }
}

static bool decode_aggregate(ps_slice data, ps_read *reads, size_t count) {
    uint64_t start, length, offset, succeeded;
    bool valid =
        ps_read_word_u64(data, 0, &start) && ps_read_word_u64(data, start, &length) && length == count;
    for (size_t i = 0; i < count; i++) {
        ps_slice result = {0};
        uint64_t base = start + PS_WORD_BYTES;
        valid = valid && ps_read_word_u64(data, base + i * PS_WORD_BYTES, &offset) && offset <= data.size &&
                ps_read_word_u64(data, base + offset, &succeeded) && succeeded == 1 &&
                ps_abi_bytes(data, base + offset, base + offset + PS_WORD_BYTES, &result) &&
                result.size >= PS_WORD_BYTES;
        ps_buffer_add_slice(&reads[i].result, result);
    }
    for (size_t i = 0; !valid && i < count; i++)
        ps_buffer_clear(&reads[i].result);
    return valid;
}

/* Reads as many as the node takes in one go, and says how many that was; 0 once Multicall3 proves useless. */
static ps_status read_through_multicall(ps_node *node, uint64_t block, ps_read *reads, size_t count,
                                        size_t *done, ps_error *error) {
    for (unsigned attempt = 0;; attempt++) {
        *done = PS_MIN(count, node->multicall_size);
        ps_buffer data = {0};
        encode_aggregate(node, reads, *done, &data);
        ps_rpc_call call = view_call(node->multicall, ps_buffer_slice(&data), block);
        ps_rpc_exchange(node->rpc, &call, 1);
        ps_buffer_clear(&data);
        bool valid = call.outcome == PS_RPC_ANSWERED && ps_hex_parse(ps_json_slice(call.result), &data) &&
                     decode_aggregate(ps_buffer_slice(&data), reads, *done);
        ps_buffer_free(&data);
        ps_rpc_call_free(&call);
        if (valid)
            return PS_OK;
        if ((call.outcome == PS_RPC_STATE_GONE && attempt > 0) || !ps_rpc_back_off(node->rpc, attempt))
            return ps_rpc_give_up(node->rpc, &call, error);
        /* One failure may be chance. More suggest a limit on gas or on size. */
        if (attempt > 0 && call.outcome != PS_RPC_STATE_GONE && !ps_rpc_was_throttled(node->rpc))
            node->multicall_size = *done > LEAST_MULTICALL_SIZE ? *done / 4 : 0;
        if (node->multicall_size == 0) {
            node->has_multicall = false;
            *done = 0;
            return PS_OK;
        }
    }
}

ps_status ps_reads_run(ps_node *node, uint64_t block, ps_reads *reads, ps_error *error) {
    for (size_t at = 0, done; at < reads->count; at += done) {
        done = PS_MIN(reads->count - at, CALLS_AT_ONCE);
        if (node->has_multicall && !reads->may_revert && done > 1)
            PS_TRY(read_through_multicall(node, block, reads->items + at, done, &done, error));
        else
            PS_TRY(read_directly(node, block, reads->items + at, done, reads->may_revert, error));
    }
    return PS_OK;
}
