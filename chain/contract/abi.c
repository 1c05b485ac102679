#include "chain/contract/abi.h"

#include <stdlib.h>
#include <string.h>

#include "base/encoding.h"
#include "base/keccak.h"
#include "engine/plan/amount.h"

enum { DYNAMIC = 0, MOST_ARRAY_ITEMS = 1 << 16 };

static ps_slice text_at(const json_t *object, const char *key) {
    return ps_json_slice(json_object_get(object, key));
}

static const json_t *outputs_of(const ps_abi *abi, const char *function) {
    for (size_t i = 0; i < json_array_size(abi->entries); i++) {
        const json_t *entry = json_array_get(abi->entries, i);
        if (ps_slice_is(text_at(entry, "name"), function) && ps_slice_is(text_at(entry, "type"), "function"))
            return json_object_get(entry, "outputs");
    }
    return NULL;
}

/* The words that a static type takes, or DYNAMIC. */
static uint64_t static_words(const json_t *parameter) {
    ps_slice type = text_at(parameter, "type"), base = {type.data, strcspn(type.data, "[")};
    const json_t *components = json_object_get(parameter, "components");
    uint64_t words = !ps_slice_is(base, "tuple"), length;
    if (ps_slice_is(base, "string") || ps_slice_is(base, "bytes"))
        return DYNAMIC;
    for (size_t i = 0; i < json_array_size(components); i++) {
        uint64_t member = static_words(json_array_get(components, i));
        if (member == DYNAMIC)
            return DYNAMIC;
        words += member;
    }
    for (const char *at = strchr(type.data, '['); at; at = strchr(at + 1, '['))
        words *= ps_parse_u64((ps_slice){at + 1, strcspn(at + 1, "]")}, &length) && length <= MOST_ARRAY_ITEMS
                     ? length
                     : DYNAMIC;
    return words;
}

static uint64_t head_bytes(const json_t *parameter) {
    uint64_t words = static_words(parameter);
    return (words == DYNAMIC ? 1 : words) * PS_WORD_BYTES;
}

/* 0 unless the type is an unsigned integer. */
static unsigned uint_bits(ps_slice type) {
    uint64_t bits = 256;
    bool valid =
        ps_slice_starts(type, "uint") && (type.size == 4 || ps_parse_u64(ps_slice_from(type, 4), &bits));
    return valid && bits <= 256 ? (unsigned)bits : 0;
}

/* 0 if the type does not suit the field. */
static unsigned field_bits(ps_abi_field field, ps_slice type) {
    if (field == PS_ABI_CREATOR)
        return ps_slice_is(type, "address") ? 160 : 0;
    if (field == PS_ABI_TITLE)
        return ps_slice_is(type, "string") || ps_slice_is(type, "bytes") || ps_slice_is(type, "bytes32") ? 256
                                                                                                         : 0;
    return field == PS_ABI_HIDDEN && ps_slice_is(type, "bool") ? 1 : uint_bits(type);
}

static ps_status place_field(ps_abi *abi, ps_abi_field field, const char *name, const char *setting,
                             ps_error *error) {
    const char *function = field <= PS_ABI_HIDDEN ? "getGame" : "epochs";
    const json_t *members = outputs_of(abi, function), *first = json_array_get(members, 0);
    if (!members)
        return ps_fail(error, PS_USAGE, "there is no function %s. Give the ABI of Sandbox.sol", function);
    ps_abi_place *place = &abi->places[field];
    if (json_array_size(members) == 1 && ps_slice_is(text_at(first, "type"), "tuple")) {
        place->indirect = static_words(first) == DYNAMIC;
        members = json_object_get(first, "components");
    }
    ps_buffer known = {0};
    for (size_t i = 0; i < json_array_size(members) && !place->bits; i++) {
        const json_t *member = json_array_get(members, i);
        ps_buffer_printf(&known, "%s%s %s", i ? ", " : "", text_at(member, "type").data,
                         text_at(member, "name").data);
        place->dynamic = static_words(member) == DYNAMIC;
        place->bits =
            ps_slice_is(text_at(member, "name"), name) ? field_bits(field, text_at(member, "type")) : 0;
        place->offset += place->bits ? 0 : head_bytes(member);
    }
    ps_status status =
        place->bits
            ? PS_OK
            : ps_fail(error, PS_USAGE,
                      "%s returns no field \"%s\" of a fitting type. It has: %s. Set %s to the right name",
                      function, name, ps_buffer_text(&known), setting);
    ps_buffer_free(&known);
    return status;
}

static ps_status read_entries(ps_slice text, const char *const *names, const char *const *settings,
                              ps_abi *abi, ps_error *error) {
    PS_TRY(ps_json_parse(text, &abi->document, error));
    abi->entries = json_is_array(abi->document) ? abi->document : json_object_get(abi->document, "abi");
    for (ps_abi_field field = 0; field < PS_ABI_FIELDS; field++)
        PS_TRY(place_field(abi, field, names[field], settings[field], error));
    unsigned weight_bits = uint_bits(text_at(json_array_get(outputs_of(abi, "weightOf"), 0), "type"));
    abi->weight_bits = weight_bits ? weight_bits : 256;
    abi->has_paused = outputs_of(abi, "paused") != NULL;
    abi->has_operator = outputs_of(abi, "operator") != NULL;
    return PS_OK;
}

ps_status ps_abi_load(const char *path, const char *const *names, const char *const *settings, ps_abi *abi,
                      ps_error *error) {
    ps_buffer text = {0};
    ps_status status = ps_text_file_read(path, ps_json_most_bytes(), NULL, &text, error);
    if (status == PS_OK)
        status = read_entries(ps_buffer_slice(&text), names, settings, abi, error);
    ps_buffer_free(&text);
    return status == PS_OK ? PS_OK : ps_fail(error, PS_USAGE, "chain.abi: %s: %s", path, error->message);
}

void ps_abi_free(ps_abi *abi) {
    json_decref(abi->document);
    *abi = (ps_abi){0};
}

static bool base_of(const ps_abi_place *place, ps_slice data, uint64_t *base) {
    *base = 0;
    return !place->indirect || (ps_read_word_u64(data, 0, base) && *base <= data.size);
}

bool ps_abi_number(const ps_abi *abi, ps_abi_field field, ps_slice data, mpz_t value) {
    const ps_abi_place *place = &abi->places[field];
    uint64_t base;
    return base_of(place, data, &base) && ps_read_word(data, base + place->offset, value) &&
           mpz_sizeinbase(value, 2) <= place->bits;
}

bool ps_abi_bytes(ps_slice data, uint64_t base, uint64_t at, ps_slice *bytes) {
    uint64_t offset, size;
    if (!ps_read_word_u64(data, at, &offset) || offset > data.size ||
        !ps_read_word_u64(data, base + offset, &size) || size > data.size - base - offset - PS_WORD_BYTES)
        return false;
    *bytes = (ps_slice){data.data + base + offset + PS_WORD_BYTES, size};
    return true;
}

bool ps_abi_text(const ps_abi *abi, ps_abi_field field, ps_slice data, ps_slice *text) {
    const ps_abi_place *place = &abi->places[field];
    uint64_t base;
    if (!base_of(place, data, &base) || base + place->offset + PS_WORD_BYTES > data.size)
        return false;
    const char *word = data.data + base + place->offset;
    *text = (ps_slice){word, strnlen(word, PS_WORD_BYTES)};
    return !place->dynamic || ps_abi_bytes(data, base, base + place->offset, text);
}

static ps_status check_width(const char *what, const mpz_t value, unsigned bits, ps_error *error) {
    if (mpz_sizeinbase(value, 2) <= bits)
        return PS_OK;
    return ps_fail(error, PS_REFUSED,
                   "%s, %s, does not fit the uint%u in which the contract keeps it. Make it smaller", what,
                   ps_big_text(value).text, bits);
}

ps_status ps_abi_check_fits(const ps_abi *abi, const ps_call *call, ps_error *error) {
    PS_TRY(check_width("the amount", call->amount_wei, abi->places[PS_ABI_AMOUNT].bits, error));
    for (size_t i = 0; i < call->count; i++)
        PS_TRY(check_width("a weight", call->weights[i].weight, abi->weight_bits, error));
    mpz_t total;
    mpz_init(total);
    ps_call_total_weight(call, total);
    ps_status status = check_width("totalWeight", total, abi->places[PS_ABI_TOTAL_WEIGHT].bits, error);
    mpz_clear(total);
    return status;
}

static void add_types(ps_buffer *out, const json_t *parameters) {
    ps_buffer_add_char(out, '(');
    for (size_t i = 0; i < json_array_size(parameters); i++) {
        const json_t *parameter = json_array_get(parameters, i);
        ps_slice type = text_at(parameter, "type");
        ps_buffer_add_text(out, i ? "," : "");
        if (ps_slice_starts(type, "tuple")) {
            add_types(out, json_object_get(parameter, "components"));
            type = ps_slice_from(type, strlen("tuple"));
        }
        ps_buffer_add_slice(out, type);
    }
    ps_buffer_add_char(out, ')');
}

static void add_arguments(ps_buffer *out, const json_t *parameters, ps_slice data) {
    mpz_t number;
    mpz_init(number);
    for (uint64_t i = 0, at = 0; i < json_array_size(parameters) && ps_read_word(data, at, number); i++) {
        const json_t *parameter = json_array_get(parameters, i);
        ps_slice type = text_at(parameter, "type"), text;
        size_t shown = ps_slice_is(type, "address") ? 20 : PS_WORD_BYTES;
        ps_buffer_add_text(out, i ? ", " : "");
        if (ps_slice_is(type, "string") && ps_abi_bytes(data, 0, at, &text))
            ps_buffer_add_text(out, ps_quoted(text).text);
        else if (uint_bits(type))
            ps_buffer_add_text(out, ps_big_text(number).text);
        else
            ps_hex_add(out, data.data + at + PS_WORD_BYTES - shown, shown);
        at += head_bytes(parameter);
    }
    mpz_clear(number);
}

static bool explain_by(const json_t *entries, ps_slice data, ps_buffer *out) {
    bool found = false;
    for (size_t i = 0; i < json_array_size(entries) && !found; i++) {
        const json_t *entry = json_array_get(entries, i);
        ps_buffer signature = {0};
        ps_buffer_add_slice(&signature, text_at(entry, "name"));
        add_types(&signature, json_object_get(entry, "inputs"));
        ps_hash hash = ps_keccak(signature.data, signature.size);
        ps_buffer_free(&signature);
        found = ps_slice_is(text_at(entry, "type"), "error") &&
                memcmp(hash.bytes, data.data, PS_SELECTOR_BYTES) == 0;
        if (found) {
            ps_buffer_printf(out, "%s(", ps_printable(text_at(entry, "name"), 60).text);
            add_arguments(out, json_object_get(entry, "inputs"), ps_slice_from(data, PS_SELECTOR_BYTES));
            ps_buffer_add_char(out, ')');
        }
    }
    return found;
}

void ps_abi_explain_revert(const ps_abi *abi, ps_slice data, ps_buffer *out) {
    static const char *const form = "{ss ss s[{ss}]}";
    json_t *builtin =
        json_pack("[oo]", json_pack(form, "type", "error", "name", "Error", "inputs", "type", "string"),
                  json_pack(form, "type", "error", "name", "Panic", "inputs", "type", "uint256"));
    if (data.size < PS_SELECTOR_BYTES) {
        ps_buffer_add_text(out, "no reason");
    } else if (!explain_by(builtin, data, out) && !explain_by(abi->entries, data, out)) {
        ps_buffer_add_text(out, "an error that the ABI does not list, ");
        ps_hex_add(out, data.data, PS_SELECTOR_BYTES);
    }
    if (ps_slice_ends(ps_buffer_slice(out), "Panic(17)"))
        ps_buffer_add_text(out, ", an arithmetic overflow");
    json_decref(builtin);
}
