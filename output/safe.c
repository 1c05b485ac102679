#include "output/safe.h"

#include <inttypes.h>

#include "base/json.h"

void ps_write_safe_batch(const ps_plan *plan, ps_buffer *out) {
    ps_buffer calldata = {0}, hex = {0}, serialised = {0};
    ps_plan_calldata(plan, &calldata);
    ps_hex_add(&hex, calldata.data, calldata.size);
    ps_phrase chain = ps_phrase_of("%" PRIu64, plan->vault.chain_id),
              contract = ps_address_text(plan->vault.contract);
    int64_t created_ms = plan->vault.timestamp * 1000;
    /* The Builder's checksum is over each object's sorted keys and then its values, with the name taken as
     * null. */
    ps_buffer_printf(&serialised,
                     "{[\"chainId\",\"createdAt\",\"meta\",\"transactions\",\"version\"]\"%s\",%" PRId64
                     ",{[\"name\"]null,},[{[\"data\",\"to\",\"value\"]\"%s\",\"%s\",\"0\",}],\"1.0\",}",
                     chain.text, created_ms, hex.data, contract.text);
    ps_json_add(out,
                json_pack("{ss ss sI s{ss ss} s[{ss ss ss}]}", "version", "1.0", "chainId", chain.text,
                          "createdAt", (json_int_t)created_ms, "meta", "name",
                          ps_phrase_of("Settle %s", ps_epoch_text(plan->genesis, plan->epoch).text).text,
                          "checksum", ps_hash_text(ps_keccak(serialised.data, serialised.size)).text,
                          "transactions", "to", contract.text, "value", "0", "data", hex.data),
                true);
    ps_buffer_free(&calldata);
    ps_buffer_free(&hex);
    ps_buffer_free(&serialised);
}
