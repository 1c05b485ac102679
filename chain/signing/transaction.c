#include "chain/signing/transaction.h"

#include <string.h>

#include "chain/node.h"
#include "chain/signing/signature.h"

enum { MOST_FIELDS = 12, DYNAMIC_FEE_TYPE = 2, LIST = 0xC0, STRING = 0x80, SHORT_MOST = 55 };

/* One RLP item. */
typedef struct {
    ps_slice whole;
    ps_slice content;
    bool is_list;
} item;

json_t *ps_transaction_json(const ps_transaction *transaction) {
    const struct {
        const char *key;
        uint64_t value;
    } numbers[] = {{"type", DYNAMIC_FEE_TYPE},
                   {"chainId", transaction->chain_id},
                   {"nonce", transaction->nonce},
                   {"gas", transaction->gas},
                   {"maxFeePerGas", transaction->max_fee_wei},
                   {"maxPriorityFeePerGas", transaction->tip_wei},
                   {"value", 0}};
    json_t *object = ps_call_object(transaction->target, transaction->data);
    ps_json_set(object, "from", ps_json_hex(&transaction->sender, sizeof transaction->sender));
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        ps_json_set(object, numbers[i].key, json_string(ps_quantity_text(numbers[i].value).text));
    return object;
}

static bool to_number(ps_slice bytes, uint64_t *number) {
    *number = 0;
    for (size_t i = 0; i < bytes.size; i++)
        *number = *number << 8 | (uint8_t)bytes.data[i];
    return bytes.size <= sizeof *number && (bytes.size == 0 || bytes.data[0] != 0);
}

static bool take_item(ps_slice *rest, item *next) {
    if (rest->size == 0)
        return false;
    uint8_t lead = (uint8_t)rest->data[0];
    uint64_t head = lead >= STRING,
             size = lead < STRING ? 1 : lead - (uint64_t)(lead >= LIST ? LIST : STRING);
    if (size > SHORT_MOST) {
        head += size - SHORT_MOST;
        if (head > rest->size || !to_number((ps_slice){rest->data + 1, head - 1}, &size))
            return false;
    }
    if (size > rest->size - head)
        return false;
    *next = (item){{rest->data, head + size}, {rest->data + head, size}, lead >= LIST};
    *rest = ps_slice_from(*rest, head + size);
    return true;
}

static void add_number(ps_buffer *out, uint8_t base, uint64_t number) {
    int size = number ? 8 - __builtin_clzll(number) / 8 : 0;
    ps_buffer_add_char(out, (char)(base + size));
    while (size-- > 0)
        ps_buffer_add_char(out, (char)(number >> 8 * size));
}

/* What the signature is over: the fields before it, which EIP-155 follows with the chain's id and two zeros.
 */
static ps_hash signing_hash(ps_slice fields, bool typed, uint64_t chain_id) {
    ps_buffer body = {0}, message = {0};
    ps_buffer_add_slice(&body, fields);
    if (typed)
        ps_buffer_add_char(&message, DYNAMIC_FEE_TYPE);
    else if (chain_id < STRING)
        ps_buffer_add_char(&body, (char)chain_id);
    else
        add_number(&body, STRING, chain_id);
    ps_buffer_add_text(&body, typed ? "" : "\x80\x80");
    if (body.size <= SHORT_MOST)
        ps_buffer_add_char(&message, (char)(LIST + body.size));
    else
        add_number(&message, LIST + SHORT_MOST, body.size);
    ps_buffer_add_slice(&message, ps_buffer_slice(&body));
    ps_hash hash = ps_keccak(message.data, message.size);
    ps_buffer_free(&body);
    ps_buffer_free(&message);
    return hash;
}

static const char *recover(const item *fields, size_t count, bool typed, ps_transaction *transaction) {
    const item *tail = fields + count - 3;
    uint8_t signature[PS_SIGNATURE_BYTES] = {0};
    uint64_t v;
    if (!to_number(tail[0].content, &v) || (typed ? v > 1 : v < 37) || tail[1].content.size > 32 ||
        tail[2].content.size > 32)
        return "its signature is malformed, or names no chain";
    if (!typed)
        transaction->chain_id = (v - 35) / 2;
    for (size_t i = 1; i <= 2; i++)
        memcpy(signature + 32 * i - tail[i].content.size, tail[i].content.data, tail[i].content.size);
    signature[64] = (uint8_t)(typed ? v : (v - 35) % 2);
    ps_slice signed_part = {fields->whole.data, (size_t)(tail->whole.data - fields->whole.data)};
    return ps_recover_signer(signing_hash(signed_part, typed, transaction->chain_id), signature,
                             &transaction->sender)
               ? NULL
               : "its signature is not valid";
}

const char *ps_transaction_decode(ps_slice raw, ps_transaction *transaction) {
    const char *malformed = "it is not a signed EIP-1559 or EIP-155 transaction";
    bool typed = raw.size > 0 && raw.data[0] == DYNAMIC_FEE_TYPE;
    item list, fields[MOST_FIELDS];
    size_t count = typed ? 12 : 9;
    raw = ps_slice_from(raw, typed);
    if (!take_item(&raw, &list) || !list.is_list || raw.size)
        return malformed;
    for (size_t i = 0; i < count; i++)
        if (!take_item(&list.content, &fields[i]) || fields[i].is_list != (typed && i == 8))
            return malformed;
    /* From the fee on, both kinds have the same fields. */
    const item *fee = fields + (typed ? 3 : 1);
    *transaction = (ps_transaction){.data = fee[4].content};
    if (list.content.size || (typed && !to_number(fields[0].content, &transaction->chain_id)) ||
        !to_number(fields[typed].content, &transaction->nonce) ||
        !to_number(fee[-typed].content, &transaction->tip_wei) ||
        !to_number(fee[0].content, &transaction->max_fee_wei) ||
        !to_number(fee[1].content, &transaction->gas) || fee[2].content.size != sizeof transaction->target)
        return malformed;
    memcpy(&transaction->target, fee[2].content.data, sizeof transaction->target);
    return fee[3].content.size ? "it carries a value" : recover(fields, count, typed, transaction);
}

const char *ps_transaction_mismatch(const ps_transaction *asked, const ps_transaction *got) {
    if (got->chain_id != asked->chain_id)
        return "it is for another chain";
    if (!ps_address_equal(got->sender, asked->sender))
        return "its sender is not the operator";
    if (!ps_address_equal(got->target, asked->target))
        return "its target is not the contract";
    if (!ps_slice_equal(got->data, asked->data))
        return "its calldata is not what was asked for";
    if (got->nonce != asked->nonce)
        return "it has another nonce";
    return got->gas < asked->gas ? "it has less gas than was asked for" : NULL;
}
