#include "ingest/parquet/value_json.h"

#include <stdio.h>
#include <stdlib.h>

#include "ingest/parquet/value.h"

enum { PLACE_BITS = 12 };

typedef struct ps_known_value {
    const ps_pages *column;
    uint64_t identity;
    char json[47];
    uint8_t size;
} known_value;

void ps_add_cell_json(ps_buffer *out, ps_cell cell) {
    /* Only a stored number is sure of its decimal mark. */
    const bool is_number = cell.decimal == PS_DECIMAL_POINT && cell.text.size &&
                           ps_is_digit(cell.text.data[cell.text.size - 1]) &&
                           ps_count_digits(cell.text, 0) > 0 && memchr(cell.text.data, '.', cell.text.size);
    if (cell.kind != PS_CELL_TEXT || is_number) {
        ps_buffer_add_slice(out, cell.text.size ? cell.text : ps_slice_of("null"));
        return;
    }
    char *start = ps_buffer_room(out, 6 * cell.text.size + 3), *at = start;
    *at++ = '"';
    for (size_t i = 0; i < cell.text.size; i++) {
        const uint8_t byte = (uint8_t)cell.text.data[i];
        if (byte < ' ' || byte == '"' || byte == '\\')
            at += snprintf(at, 7, byte < ' ' ? "\\u%04x" : "\\%c", byte);
        else
            *at++ = (char)byte;
    }
    *at++ = '"';
    ps_buffer_grew(out, (size_t)(at - start));
}

/* What tells a value from all others of its column: a number's own bits, or a place in a dictionary. */
static bool identify(const ps_pages *column, uint32_t number, uint64_t *identity) {
    const size_t width = column->leaf->width;
    if (width != sizeof(uint32_t) && width != sizeof(uint64_t)) {
        *identity = column->dictionaries << 32 | number;
        return column->is_indexed;
    }
    /* Pages have room behind them. */
    memcpy(identity, ps_value_at(ps_pages_values(column), column->leaf, number).data, sizeof *identity);
    *identity = width == sizeof(uint32_t) ? (uint32_t)*identity : *identity;
    return true;
}

static void add_anew(ps_buffer *out, ps_buffer *scratch, const ps_pages *column, uint32_t number,
                     bool is_key) {
    const ps_cell cell = ps_page_cell(column, number, scratch);
    ps_add_cell_json(out, is_key ? (ps_cell){PS_CELL_TEXT, .text = cell.text} : cell);
}

void ps_add_value_json(ps_buffer *out, ps_value_memo *memo, const ps_pages *column, uint32_t number,
                       bool is_key) {
    uint64_t identity;
    if (!identify(column, number, &identity)) {
        add_anew(out, &memo->scratch, column, number, is_key);
        return;
    }
    if (!memo->known)
        memo->known = ps_alloc(1 << PLACE_BITS, sizeof *memo->known);
    known_value *known =
        &memo->known[(identity + (uintptr_t)column) * 0x9E3779B97F4A7C15U >> (64 - PLACE_BITS)];
    if (known->column == column && known->identity == identity) {
        memcpy(ps_buffer_room(out, sizeof known->json), known->json, sizeof known->json);
        ps_buffer_grew(out, known->size);
        return;
    }
    const size_t start = out->size;
    add_anew(out, &memo->scratch, column, number, is_key);
    if (out->size - start <= sizeof known->json) {
        *known = (known_value){column, identity, .size = (uint8_t)(out->size - start)};
        memcpy(known->json, out->data + start, known->size);
    }
}

void ps_value_memo_free(ps_value_memo *memo) {
    free(memo->known);
    ps_buffer_free(&memo->scratch);
}
