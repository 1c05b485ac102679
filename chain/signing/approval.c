#include "chain/signing/approval.h"

#include <string.h>

#include "engine/plan/call.h"

typedef struct {
    const char *name;
    const char *members[5][2]; /* Type and name. */
} struct_type;

static const struct_type domain_type = {
    "EIP712Domain",
    {{"string", "name"}, {"string", "version"}, {"uint256", "chainId"}, {"address", "verifyingContract"}}};
static const struct_type approval_type = {
    "Approval", {{"uint256", "epoch"}, {"bytes32", "calldataHash"}, {"uint256", "deadline"}}};
static const struct_type override_type = {
    "Approval",
    {{"uint256", "epoch"}, {"bytes32", "calldataHash"}, {"uint256", "deadline"}, {"bytes32", "ruleHash"}}};
static const char domain_name[] = "playshare", domain_version[] = "1";

static json_t *members_json(const struct_type *type) {
    json_t *list = json_array();
    for (size_t i = 0; type->members[i][0]; i++)
        ps_json_push(list, json_pack("{ss ss}", "name", type->members[i][1], "type", type->members[i][0]));
    return list;
}

json_t *ps_approval_typed_data(const ps_approval_terms *terms) {
    return json_pack(
        "{s{so so} ss s{ss ss so ss} s{sI ss sI ss*}}", "types", domain_type.name, members_json(&domain_type),
        approval_type.name, members_json(terms->has_rule_hash ? &override_type : &approval_type),
        "primaryType", approval_type.name, "domain", "name", domain_name, "version", domain_version,
        "chainId", ps_json_count(terms->chain_id), "verifyingContract", ps_address_text(terms->contract).text,
        "message", "epoch", (json_int_t)terms->epoch, "calldataHash", ps_hash_text(terms->calldata_hash).text,
        "deadline", (json_int_t)terms->deadline, "ruleHash",
        terms->has_rule_hash ? ps_hash_text(terms->rule_hash).text : NULL);
}

static void add_hash_of(ps_buffer *out, ps_slice bytes) {
    ps_hash hash = ps_keccak(bytes.data, bytes.size);
    ps_buffer_add(out, &hash, sizeof hash);
}

static void start_struct(ps_buffer *out, const struct_type *type) {
    ps_buffer text = {0};
    for (size_t i = 0; type->members[i][0]; i++)
        ps_buffer_printf(&text, "%s%c%s %s", i ? "" : type->name, i ? ',' : '(', type->members[i][0],
                         type->members[i][1]);
    ps_buffer_add_char(&text, ')');
    add_hash_of(out, ps_buffer_slice(&text));
    ps_buffer_free(&text);
}

ps_hash ps_approval_digest(const ps_approval_terms *terms) {
    ps_buffer domain = {0}, approval = {0}, message = {0};
    start_struct(&domain, &domain_type);
    add_hash_of(&domain, ps_slice_of(domain_name));
    add_hash_of(&domain, ps_slice_of(domain_version));
    ps_add_word_u64(&domain, terms->chain_id);
    ps_buffer_add(&domain, (char[PS_WORD_BYTES]){0}, PS_WORD_BYTES - sizeof terms->contract);
    ps_buffer_add(&domain, &terms->contract, sizeof terms->contract);
    start_struct(&approval, terms->has_rule_hash ? &override_type : &approval_type);
    ps_add_word_u64(&approval, terms->epoch);
    ps_buffer_add(&approval, &terms->calldata_hash, sizeof terms->calldata_hash);
    ps_add_word_u64(&approval, (uint64_t)terms->deadline);
    if (terms->has_rule_hash)
        ps_buffer_add(&approval, &terms->rule_hash, sizeof terms->rule_hash);
    ps_buffer_add_text(&message, "\x19\x01");
    add_hash_of(&message, ps_buffer_slice(&domain));
    add_hash_of(&message, ps_buffer_slice(&approval));
    ps_hash digest = ps_keccak(message.data, message.size);
    ps_buffer_free(&domain);
    ps_buffer_free(&approval);
    ps_buffer_free(&message);
    return digest;
}
