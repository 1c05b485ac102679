#include "chain/signing/signer.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/program.h"
#include "engine/plan/call.h"

uint64_t ps_signer_fee_ceiling(const ps_signer *signer, uint64_t gas) {
    return PS_MIN(signer->max_fee_wei, signer->max_cost_wei / PS_MAX(gas, 1));
}

/* Clef has a method of its own. It refuses an address without its checksum, and a call that it cannot decode.
 */
static void rephrase_for_clef(ps_rpc_call *call, const ps_transaction *transaction) {
    json_t *object = ps_transaction_json(transaction);
    ps_json_set(object, "from", json_string(ps_address_text(transaction->sender).text));
    ps_json_set(object, "to", json_string(ps_address_text(transaction->target).text));
    ps_rpc_call_free(call);
    *call = (ps_rpc_call){
        .method = "account_signTransaction",
        .params = json_pack("[os]", object, ps_tx_kind_signature(ps_tx_kind_of(transaction->data))),
        .want = PS_WANT_ANYTHING};
}

static ps_status ask_endpoint(const ps_signer *signer, const ps_transaction *transaction, ps_buffer *hex,
                              ps_error *error) {
    ps_rpc *rpc;
    ps_rpc_call call = {.method = "eth_signTransaction",
                        .params = json_pack("[o]", ps_transaction_json(transaction)),
                        .want = PS_WANT_ANYTHING};
    ps_status status = ps_rpc_open(signer->rpc, &rpc, error);
    /* A signer that has said no is not pestered. */
    for (unsigned attempt = 0; status == PS_OK && call.outcome != PS_RPC_ANSWERED; attempt++) {
        ps_rpc_exchange(rpc, &call, 1);
        if (call.outcome == PS_RPC_NO_METHOD) {
            rephrase_for_clef(&call, transaction);
            ps_rpc_exchange(rpc, &call, 1);
        }
        if (call.outcome != PS_RPC_ANSWERED &&
            (call.outcome != PS_RPC_FAULT || !ps_rpc_back_off(rpc, attempt)))
            status = ps_rpc_give_up(rpc, &call, error);
    }
    /* Geth and Clef wrap the bytes in an object. */
    ps_buffer_add_slice(
        hex, ps_json_slice(json_is_object(call.result) ? json_object_get(call.result, "raw") : call.result));
    ps_rpc_call_free(&call);
    ps_rpc_close(rpc);
    return status;
}

static ps_status ask_program(const ps_signer *signer, const ps_transaction *transaction, ps_buffer *hex,
                             ps_error *error) {
    ps_buffer request = {0};
    ps_json_add(&request, ps_transaction_json(transaction), false);
    ps_status status = ps_program_run((ps_program){signer->command, signer->rpc.timeout_seconds}, NULL,
                                      ps_buffer_slice(&request), hex, error);
    if (status != PS_OK) {
        ps_error_locate(error, "signer.command");
        ps_error_append(error, ". Nothing was sent");
    }
    ps_buffer_free(&request);
    return status;
}

static const char *fault_of(const ps_signer *signer, const ps_transaction *asked, ps_slice hex,
                            ps_buffer *raw) {
    ps_transaction got;
    if (!ps_hex_parse(hex, raw))
        return "it is not 0x and hex digits";
    const char *fault = ps_transaction_decode(ps_buffer_slice(raw), &got);
    fault = fault ? fault : ps_transaction_mismatch(asked, &got);
    return fault || got.max_fee_wei <= ps_signer_fee_ceiling(signer, got.gas)
               ? fault
               : "its fee is above signer.max_fee or signer.max_cost";
}

ps_status ps_sign(const ps_signer *signer, const ps_transaction *transaction, ps_buffer *raw,
                  ps_error *error) {
    PS_ASSERT(ps_tx_kind_of(transaction->data) != PS_TX_UNKNOWN &&
              transaction->max_fee_wei <= ps_signer_fee_ceiling(signer, transaction->gas));
    ps_buffer answer = {0};
    ps_status status = (*signer->rpc.url ? ask_endpoint : ask_program)(signer, transaction, &answer, error);
    ps_slice digits = ps_trim(ps_buffer_slice(&answer));
    char *hex = ps_format("%s%.*s", ps_slice_starts(digits, "0x") ? "" : "0x", (int)digits.size, digits.data);
    const char *fault = status == PS_OK ? fault_of(signer, transaction, ps_slice_of(hex), raw) : NULL;
    free(hex);
    ps_buffer_free(&answer);
    return fault ? ps_fail(error, PS_REFUSED,
                           "the signer returned another transaction than was asked for: %s. Nothing was "
                           "sent. Check the signer",
                           fault)
                 : status;
}
