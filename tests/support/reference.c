#include "tests/support/reference.h"

#include "ingest/rows/cell.h"
#include "ingest/text/cells.h"
#include "ingest/text/json/frame.h"
#include "ingest/text/json/syntax.h"

extern const ps_kernel avx512_model;

static ps_scan scan(ps_dialect dialect, const char *text, size_t from, size_t to, uint32_t *edges,
                    ps_lookahead *ahead) {
    (void)ahead;
    ps_scan whole = {.end = from, .quoted = true};
    for (size_t at = from, cells = 0; at < to; at++) {
        bool malformed = false;
        if (dialect.delimiter != dialect.terminator)
            at = ps_csv_cell_end(dialect, text, at, to, &malformed);
        while (dialect.delimiter == dialect.terminator && at < to && text[at] != dialect.terminator)
            at++;
        if (at == to)
            break;
        edges[cells++] = (uint32_t)at | (malformed ? PS_MALFORMED_CELL : 0);
        /* Claiming a malformed cell sends every row through the general front end. */
        if (text[at] == dialect.terminator)
            whole = (ps_scan){cells, whole.rows + 1, at + 1, true, true, true};
    }
    return whole;
}

static size_t count(ps_slice text, char byte) {
    size_t found = 0;
    for (size_t i = 0; i < text.size; i++)
        found += text.data[i] == byte;
    return found;
}

static const char *string_end(const char *at) {
    while (at && *at != '"')
        at = (uint8_t)*at < ' ' ? NULL : *at == '\\' ? ps_json_escape_end(at) : at + 1;
    return at;
}

static size_t frame_nothing(ps_frame *frame, bool array, char *text, size_t at, size_t size) {
    (void)frame;
    (void)array;
    (void)text;
    (void)size;
    return at;
}

static uint64_t match_nothing(ps_text_cells *cells, ps_json_automaton *automaton, size_t first,
                              uint64_t rows) {
    (void)automaton;
    (void)cells;
    (void)first;
    (void)rows;
    return 0;
}

static bool cut_nothing(const ps_text_cells *cells, ps_slice row, bool checks_ids,
                        ps_row_template *row_template, ps_row_form *form) {
    (void)cells;
    (void)row;
    (void)checks_ids;
    (void)row_template;
    (void)form;
    return false;
}

static void trim_nothing(ps_text_cells *cells) {
    (void)cells;
}

static void decode_field(ps_text_cells *cells, ps_field field) {
    for (size_t row = 0; row < cells->batch.count; row++)
        ps_cell_decode(cells->consumer, &cells->batch, row, field);
}

size_t test_kernels(const ps_kernel *kernels[MOST_TEST_KERNELS]) {
    static ps_kernel reference;
    reference = ps_kernel_scalar;
    reference.name = "reference";
    reference.scan = scan;
    reference.count = count;
    reference.string_end = string_end;
    reference.frame_steps = frame_nothing;
    reference.match_automaton = match_nothing;
    reference.trim_columns = trim_nothing;
    reference.decode_field = decode_field;
    reference.cut_template = cut_nothing;
    kernels[0] = &reference;
    size_t total = 1 + ps_kernels_available(kernels + 1);
#ifdef __x86_64__
    if (total > 2)
        kernels[total++] = &avx512_model;
#endif
    return total;
}
