#include "ingest/text/stencil/stencil.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

void ps_stencils_clear(ps_stencils *stencils) {
    if (stencils->count > 0)
        memset(stencils->by_key, 0, sizeof stencils->by_key);
    stencils->count = stencils->reach = 0;
    stencils->avoids_backslash = false;
}

void ps_stencils_free(ps_stencils *stencils) {
    free(stencils->items);
}

void ps_stencils_put(ps_stencils *stencils, size_t key, const ps_stencil *stencil, size_t size) {
    PS_ASSERT(stencils->count < PS_MOST_STENCILS && size < PS_STENCIL_BYTES);
    if (!stencils->items)
        stencils->items = ps_alloc_lines(PS_MOST_STENCILS, sizeof *stencil);
    stencils->items[stencils->count] = *stencil;
    stencils->by_key[key] = &stencils->items[stencils->count++];
    stencils->reach = PS_MAX(stencils->reach, size + 1);
}

static void allow(ps_stencil *stencil, size_t at, uint8_t lowest, uint8_t highest) {
    stencil->lowest[at] = lowest;
    stencil->spread[at] = highest - lowest;
}

void ps_stencil_start(ps_stencil *stencil) {
    *stencil = (ps_stencil){0};
    memset(stencil->spread, UINT8_MAX, sizeof stencil->spread);
}

void ps_stencil_add_literal(ps_stencil *stencil, size_t at, ps_slice text) {
    PS_ASSERT(at + text.size <= PS_STENCIL_BYTES);
    memcpy(stencil->lowest + at, text.data, text.size);
    memset(stencil->spread + at, 0, text.size);
}

void ps_stencil_add_value(ps_stencil *stencil, size_t at, ps_slice value, bool is_string) {
    ps_stencil_add_literal(stencil, at, value);
    for (size_t i = 0; i < value.size; i++) {
        const char byte = value.data[i];
        if (is_string && byte == '\\') {
            i += value.data[i + 1] == 'u' ? 5 : 1;
        } else if (is_string && (uint8_t)byte > '"') {
            allow(stencil, at + i, '"' + 1, UINT8_MAX);
        } else if (!is_string && ps_is_digit(byte)) {
            bool leads_digits =
                i == (value.data[0] == '-') && i + 1 < value.size && ps_is_digit(value.data[i + 1]);
            allow(stencil, at + i, leads_digits ? '1' : '0', '9');
        }
    }
}

bool ps_stencil_value_is_like(ps_slice value, const char *sample, bool is_string) {
    ps_stencil ranges;
    ps_stencil_add_value(&ranges, 0, (ps_slice){sample, value.size}, is_string);
    for (size_t i = 0; i < value.size; i++)
        if (!ps_stencil_admits(&ranges, i, (uint8_t)value.data[i]) ||
            (value.data[i] == '\\' && sample[i] != '\\'))
            return false;
    return true;
}

static void start_as_literal(ps_stencil *stencil, ps_slice row) {
    ps_stencil_start(stencil);
    ps_stencil_add_literal(stencil, 0, (ps_slice){row.data, row.size + 1});
}

void ps_stencil_of_csv(ps_stencil *stencil, ps_slice row, const ps_header *header) {
    const uint8_t delimiter = (uint8_t)header->dialect.delimiter;
    start_as_literal(stencil, row);
    /* Cells beyond the header's must stay empty. */
    for (size_t at = 0, column = 0; at < row.size && column < header->column_count; at++) {
        const uint8_t byte = (uint8_t)row.data[at];
        if (byte == delimiter)
            column++;
        else if (byte > '"' && byte < delimiter)
            allow(stencil, at, '"' + 1, delimiter - 1);
        else if (byte > '"')
            allow(stencil, at, PS_MAX(delimiter, '"') + 1, UINT8_MAX);
    }
}

void ps_stencil_of_json(ps_stencil *stencil, ps_slice row, const ps_shape_value *values, size_t count) {
    start_as_literal(stencil, row);
    for (const ps_shape_value *value = values; value < values + count; value++) {
        const size_t quote = value->kind == PS_SHAPE_STRING;
        const ps_slice text = {value->start + quote, (size_t)(value->end - value->start) - 2 * quote};
        ps_stencil_add_value(stencil, (size_t)(text.data - row.data), text, quote);
    }
}

void ps_stencil_narrow(ps_stencil *stencil, const char *row, size_t at, uint8_t lowest, uint8_t highest) {
    const uint8_t byte = (uint8_t)row[at], old_highest = stencil->lowest[at] + stencil->spread[at];
    if (byte < lowest || byte > highest)
        allow(stencil, at, byte, byte);
    else
        allow(stencil, at, PS_MAX(lowest, stencil->lowest[at]), PS_MIN(highest, old_highest));
}

bool ps_stencil_admits(const ps_stencil *stencil, size_t at, uint8_t byte) {
    return (uint8_t)(byte - stencil->lowest[at]) <= stencil->spread[at];
}
