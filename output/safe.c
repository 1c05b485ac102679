#include "output/safe.h"

#include <inttypes.h>

#include "base/json.h"

void ps_write_safe_calls(const ps_vault *vault, const char *name, const ps_buffer *calls, size_t count,
                         ps_buffer *out) {
    const ps_phrase chain = ps_phrase_of("%" PRIu64, vault->chain_id),
                    contract = ps_address_text(vault->contract);
    const int64_t created_ms = vault->timestamp * 1000;
    json_t *transactions = json_array();
    ps_buffer serialised = {0};
    /* The Builder's checksum is over each object's sorted keys and then its values, with the name taken as
     * null. */
    ps_buffer_printf(&serialised,
                     "{[\"chainId\",\"createdAt\",\"meta\",\"transactions\",\"version\"]\"%s\",%" PRId64
                     ",{[\"name\"]null,},[",
                     chain.text, created_ms);
    for (size_t i = 0; i < count; i++) {
        json_t *hex = ps_json_hex(calls[i].data, calls[i].size);
        ps_buffer_printf(&serialised, "%s{[\"data\",\"to\",\"value\"]\"%s\",\"%s\",\"0\",}", i ? "," : "",
                         json_string_value(hex), contract.text);
        ps_json_push(transactions, json_pack("{ss ss so}", "to", contract.text, "value", "0", "data", hex));
    }
    ps_buffer_add_text(&serialised, "],\"1.0\",}");
    ps_json_add(out,
                json_pack("{ss ss sI s{ss ss} so}", "version", "1.0", "chainId", chain.text, "createdAt",
                          (json_int_t)created_ms, "meta", "name", name, "checksum",
                          ps_hash_text(ps_keccak(serialised.data, serialised.size)).text, "transactions",
                          transactions),
                true);
    ps_buffer_free(&serialised);
}

void ps_write_safe_batch(const ps_plan *plan, ps_buffer *out) {
    ps_buffer calldata = {0};
    ps_plan_calldata(plan, &calldata);
    ps_write_safe_calls(&plan->vault,
                        ps_phrase_of("Settle %s", ps_epoch_text(plan->genesis, plan->epoch).text).text,
                        &calldata, 1, out);
    ps_buffer_free(&calldata);
}
