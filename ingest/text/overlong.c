#include "ingest/text/overlong.h"

#include "base/memory.h"

enum { VALUE_MOST_BYTES = PS_PLAYER_MAX_BYTES + 2, STAND_IN_MOST_BYTES = 1 << 20 };

/* What leaves the grammar in the state in which a long cell does. */
static const char *stand_in_for_cell(ps_dialect dialect, ps_slice cell) {
    bool malformed, malformed_if_closed;
    char *closed = ps_copy_text(cell.data, cell.size);
    closed[cell.size] = '"';
    ps_csv_cell_end(dialect, closed, 0, cell.size, &malformed);
    ps_csv_cell_end(dialect, closed, 0, cell.size + 1, &malformed_if_closed);
    free(closed);
    if (malformed)
        return malformed_if_closed ? "\"\"x" : "\"x";
    return !malformed_if_closed ? "x" : ps_slice_ends(cell, "\"") ? "\"x\"" : "\"x\" ";
}

static void shorten_csv(ps_buffer *out, ps_slice row, ps_dialect dialect) {
    for (size_t from = 0, column = 0, end = 0; end < row.size; from = end + 1, column++) {
        bool malformed;
        end = ps_csv_cell_end(dialect, row.data, from, row.size, &malformed);
        const ps_slice cell = {row.data + from, end - from};
        if (column > PS_MAX_COLUMNS && end < row.size)
            continue;
        const bool kept =
            cell.size == 0 || (cell.size <= VALUE_MOST_BYTES && out->size < STAND_IN_MOST_BYTES);
        ps_buffer_add_slice(out, kept ? cell : ps_slice_of(stand_in_for_cell(dialect, cell)));
        if (end < row.size)
            ps_buffer_add_char(out, dialect.delimiter);
    }
}

/* Only the terminator ends a JSON row, so what is left need not be valid. */
static void shorten_json(ps_buffer *out, ps_slice row) {
    size_t opened = SIZE_MAX;
    for (size_t at = 0; at < row.size && out->size < STAND_IN_MOST_BYTES; at++) {
        const bool inside = opened != SIZE_MAX, is_quote = row.data[at] == '"';
        const size_t size = inside && row.data[at] == '\\' && at + 1 < row.size
                                ? (row.data[at + 1] == 'u' ? PS_MIN(6, row.size - at) : 2)
                                : 1;
        if (!inside || is_quote || at - opened <= VALUE_MOST_BYTES ||
            (row.data[at] == '\\' && at + size == row.size))
            ps_buffer_add(out, row.data + at, size);
        opened = !is_quote ? opened : inside ? SIZE_MAX : at;
        at += size - 1;
    }
}

void ps_add_shortened(ps_buffer *out, ps_slice unfinished, const ps_layout *layout) {
    if (layout->syntax == PS_CSV)
        shorten_csv(out, unfinished, layout->dialect);
    else
        shorten_json(out, unfinished);
}
