#include "ingest/text/template/row_template.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

void ps_templates_clear(ps_row_templates *templates) {
    if (templates->count > 0)
        memset(templates->by_key, 0, sizeof templates->by_key);
    templates->count = templates->reach = 0;
    templates->avoids_backslash = false;
}

void ps_templates_free(ps_row_templates *templates) {
    free(templates->items);
}

void ps_templates_put(ps_row_templates *templates, size_t key, const ps_row_template *row_template,
                      size_t size) {
    PS_ASSERT(templates->count < PS_MOST_TEMPLATES && size < PS_TEMPLATE_BYTES);
    PS_ASSERT(templates->keyed_by_commas || (!templates->by_key[key] && !templates->checks_ids));
    if (!templates->items)
        templates->items = ps_alloc_lines(PS_MOST_TEMPLATES, sizeof *row_template);
    templates->items[templates->count] = *row_template;
    templates->items[templates->count].size = (uint8_t)size;
    templates->by_key[key] = &templates->items[templates->count++];
    templates->reach = PS_MAX(templates->reach, size + 1);
}

void ps_template_allow(ps_row_template *row_template, size_t at, uint8_t lowest, uint8_t highest) {
    row_template->lowest[at] = lowest;
    row_template->spread[at] = highest - lowest;
}

void ps_template_start(ps_row_template *row_template) {
    *row_template = (ps_row_template){0};
    memset(row_template->spread, UINT8_MAX, sizeof row_template->spread);
}

void ps_template_add_literal(ps_row_template *row_template, size_t at, ps_slice text) {
    PS_ASSERT(at + text.size <= PS_TEMPLATE_BYTES);
    memcpy(row_template->lowest + at, text.data, text.size);
    memset(row_template->spread + at, 0, text.size);
}

void ps_template_add_value(ps_row_template *row_template, size_t at, ps_slice value, bool is_string) {
    ps_template_add_literal(row_template, at, value);
    for (size_t i = 0; i < value.size; i++) {
        const char byte = value.data[i];
        if (is_string && byte == '\\') {
            i += value.data[i + 1] == 'u' ? 5 : 1;
        } else if (is_string && (uint8_t)byte > '"') {
            ps_template_allow(row_template, at + i, '"' + 1, UINT8_MAX);
        } else if (!is_string && ps_is_digit(byte)) {
            bool leads_digits =
                i == (value.data[0] == '-') && i + 1 < value.size && ps_is_digit(value.data[i + 1]);
            ps_template_allow(row_template, at + i, leads_digits ? '1' : '0', '9');
        }
    }
}

bool ps_template_value_is_like(ps_slice value, const char *sample, bool is_string) {
    ps_row_template ranges;
    ps_template_add_value(&ranges, 0, (ps_slice){sample, value.size}, is_string);
    for (size_t i = 0; i < value.size; i++)
        if (!ps_template_admits(&ranges, i, (uint8_t)value.data[i]) ||
            (value.data[i] == '\\' && sample[i] != '\\'))
            return false;
    return true;
}

static void start_as_literal(ps_row_template *row_template, ps_slice row) {
    ps_template_start(row_template);
    ps_template_add_literal(row_template, 0, (ps_slice){row.data, row.size + 1});
}

void ps_template_of_csv(ps_row_template *row_template, ps_slice row, const ps_header *header) {
    const uint8_t delimiter = (uint8_t)header->dialect.delimiter;
    start_as_literal(row_template, row);
    /* Cells beyond the header's must stay empty. */
    for (size_t at = 0, column = 0; at < row.size && column < header->column_count; at++) {
        const uint8_t byte = (uint8_t)row.data[at];
        if (byte == delimiter)
            column++;
        else if (byte > '"' && byte < delimiter)
            ps_template_allow(row_template, at, '"' + 1, delimiter - 1);
        else if (byte > '"')
            ps_template_allow(row_template, at, PS_MAX(delimiter, '"') + 1, UINT8_MAX);
    }
}

void ps_template_of_json(ps_row_template *row_template, ps_slice row, const ps_json_value *values,
                         size_t count) {
    start_as_literal(row_template, row);
    for (const ps_json_value *value = values; value < values + count; value++) {
        const size_t quote = value->kind == PS_VALUE_STRING;
        const ps_slice text = {value->start + quote, (size_t)(value->end - value->start) - 2 * quote};
        if (!value->is_key)
            ps_template_add_value(row_template, (size_t)(text.data - row.data), text, quote);
    }
}

void ps_template_narrow(ps_row_template *row_template, const char *row, size_t at, uint8_t lowest,
                        uint8_t highest) {
    const uint8_t byte = (uint8_t)row[at];
    const int below = (uint8_t)(byte - row_template->lowest[at]), above = row_template->spread[at] - below;
    if (byte < lowest || byte > highest)
        ps_template_allow(row_template, at, byte, byte);
    else
        ps_template_allow(row_template, at, (uint8_t)PS_MAX(lowest, byte - below),
                          (uint8_t)PS_MIN(highest, byte + above));
}

bool ps_template_admits(const ps_row_template *row_template, size_t at, uint8_t byte) {
    return (uint8_t)(byte - row_template->lowest[at]) <= row_template->spread[at];
}
