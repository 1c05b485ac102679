#include "ingest/parquet/thrift.h"

#include "base/codec.h"

enum { STOP, YES, NO, BYTE, I16, I32, I64, DOUBLE, BINARY, LIST, SET, MAP, STRUCT, UUID };
enum { MOST_DEPTH = 32, LONG_LIST = 15 };

bool ps_take_varint(ps_slice *rest, uint64_t *value) {
    const uint8_t *start = (const uint8_t *)rest->data;
    const uint8_t *end = rest->size ? ps_varint_get(start, start + rest->size, value) : NULL;
    if (end)
        *rest = ps_slice_from(*rest, (size_t)(end - start));
    return end != NULL;
}

static bool take_bytes(ps_slice *rest, uint64_t size, ps_slice *bytes) {
    if (size > rest->size)
        return false;
    *bytes = (ps_slice){rest->data, size};
    *rest = ps_slice_from(*rest, size);
    return true;
}

static bool take_value(ps_slice *rest, unsigned type, unsigned depth, ps_thrift_field *field);

/* A flag takes a byte in a list, and none in a struct. */
static bool skip_item(ps_slice *rest, unsigned type, unsigned depth) {
    return take_value(rest, type == YES || type == NO ? BYTE : type, depth, &(ps_thrift_field){0});
}

static bool take_list(ps_slice *rest, unsigned depth, ps_thrift_field *field) {
    ps_slice head;
    if (!take_bytes(rest, 1, &head))
        return false;
    uint64_t count = (uint8_t)head.data[0] >> 4;
    bool valid = count != LONG_LIST || ps_take_varint(rest, &count);
    const ps_slice items = *rest;
    for (uint64_t i = 0; valid && i < count; i++)
        valid = skip_item(rest, head.data[0] & 15, depth);
    *field = (ps_thrift_field){true, (int64_t)count, {items.data, items.size - rest->size}};
    return valid;
}

static bool skip_map(ps_slice *rest, unsigned depth) {
    ps_slice types;
    uint64_t count;
    bool valid = ps_take_varint(rest, &count) && (count == 0 || take_bytes(rest, 1, &types));
    for (uint64_t i = 0; valid && i < count; i++)
        valid =
            skip_item(rest, (uint8_t)types.data[0] >> 4, depth) && skip_item(rest, types.data[0] & 15, depth);
    return valid;
}

static bool take_struct(ps_slice *rest, unsigned depth, ps_thrift_struct *fields) {
    ps_slice head;
    for (uint64_t id = 0, zigzag; take_bytes(rest, 1, &head);) {
        const unsigned step = (uint8_t)head.data[0] >> 4, type = head.data[0] & 15;
        ps_thrift_field field = {.found = true};
        if (type == STOP)
            return true;
        if (step == 0 && !ps_take_varint(rest, &zigzag))
            return false;
        id = step ? id + step : ps_unzigzag(zigzag);
        if (!take_value(rest, type, depth, &field))
            return false;
        if (fields && id < PS_THRIFT_FIELDS)
            fields->at[id] = field;
    }
    return false;
}

static bool take_value(ps_slice *rest, unsigned type, unsigned depth, ps_thrift_field *field) {
    const ps_slice before = *rest;
    uint64_t number = 0;
    switch (depth < MOST_DEPTH ? type : STOP) {
    case YES:
    case NO:
        field->number = type == YES;
        return true;
    case BYTE:
    case DOUBLE:
    case UUID:
        return take_bytes(rest, type == BYTE ? 1 : type == DOUBLE ? 8 : 16, &field->bytes);
    case I16:
    case I32:
    case I64:
        field->found = ps_take_varint(rest, &number);
        field->number = (int64_t)ps_unzigzag(number);
        return field->found;
    case BINARY:
        return ps_take_varint(rest, &number) && take_bytes(rest, number, &field->bytes);
    case LIST:
    case SET:
        return take_list(rest, depth + 1, field);
    case MAP:
        return skip_map(rest, depth + 1);
    case STRUCT:
        field->found = take_struct(rest, depth + 1, NULL);
        field->bytes = (ps_slice){before.data, before.size - rest->size};
        return field->found;
    default:
        return false;
    }
}

bool ps_thrift_take(ps_slice *rest, ps_thrift_struct *fields) {
    *fields = (ps_thrift_struct){0};
    return take_struct(rest, 0, fields);
}

ps_thrift_struct ps_thrift_inner(ps_thrift_field field) {
    ps_thrift_struct fields;
    return ps_thrift_take(&field.bytes, &fields) ? fields : (ps_thrift_struct){0};
}
