#include "ingest/text/json/dig.h"

#include "ingest/rows/cell.h"
#include "ingest/text/json/hits.h"
#include "ingest/text/json/rows.h"
#include "ingest/text/json/walk.h"

/* Longer cells are left to the walk, so that a whole batch has room. */
enum { COPIED_MOST_BYTES = 16 << 10 };

typedef struct {
    ps_json_reader *json;
    ps_inner_json *json_of;
    size_t field;
    unsigned fields;
    ps_path path;
    ps_phrase (*faults)[PS_BATCH_ROWS];
    bool *failed;
    ps_span raw[PS_BATCH_ROWS]; /* For CSV. */
} digging;

static void clear_fields(ps_span *spans, unsigned fields) {
    for (; fields; fields &= fields - 1)
        spans[__builtin_ctz(fields)] = PS_EMPTY_SPAN;
}

static ps_slice json_in(const digging *own, size_t row) {
    ps_text_cells *cells = own->json->cells;
    return own->json_of ? own->json_of(cells->batch.reader, row, own->field)
                        : ps_csv_cell_text(ps_span_text(cells, own->raw[row]), &cells->scratch[0], NULL);
}

static bool walk_cell(void *context, size_t row) {
    const digging *own = context;
    ps_text_cells *cells = own->json->cells;
    ps_json_automaton *automaton = &own->json->automaton;
    const ps_slice text = json_in(own, row);
    if (automaton->after_cell) {
        const ps_slice raw = ps_span_text(cells, own->raw[row]);
        automaton->after_cell = raw.data[raw.size - ps_slice_ends(raw, "\r")];
    }
    clear_fields(cells->spans[row], own->fields);
    ps_buffer_clear(&own->json->copy);
    ps_buffer_add_slice(&own->json->copy,
                        ps_trim((ps_slice){text.data, PS_MIN(text.size, PS_ROW_MAX_BYTES + 1)}));
    ps_error fault;
    if (ps_json_walk_cell(cells, automaton, &own->json->copy, own->path, cells->spans[row], &fault) !=
            PS_OK &&
        !own->failed[row]) {
        own->failed[row] = true;
        (*own->faults)[row] = ps_phrase_of("%.250s", fault.message);
    }
    return true;
}

/* With the byte that ends a row for the automaton. A cell that has that byte itself is left to the walk. */
static ps_span copy_cell(ps_text_cells *cells, ps_slice text) {
    const bool is_plain = text.size <= COPIED_MOST_BYTES &&
                          cells->extracts_end < PS_EXTRACTS_AT + PS_BATCH_ROWS * COPIED_MOST_BYTES &&
                          !memchr(text.data, '\0', text.size);
    const ps_span span = ps_extract(cells, 0, is_plain ? text : ps_slice_of(""));
    cells->own_text[cells->extracts_end++] = '\0';
    return span;
}

/* By the first cell that has a key, or else as the last batch was. */
static bool is_quoted(const digging *own) {
    const ps_text_cells *cells = own->json->cells;
    for (size_t row = 0; row < cells->batch.count; row++) {
        const ps_slice raw = ps_span_text(cells, own->raw[row]);
        if (memchr(raw.data, ':', raw.size))
            return raw.data[0] == '"';
    }
    return own->json->automaton.after_cell;
}

static void dig_column(digging *own) {
    ps_text_cells *cells = own->json->cells;
    uint64_t unused[PS_BATCH_ROWS / PS_MATCH_ROWS];
    for (size_t row = 0; !own->json_of && row < cells->batch.count; row++)
        own->raw[row] = ps_span_at(&cells->columns[own->field], row);
    const bool in_place = !own->json_of && is_quoted(own);
    if (in_place != (own->json->automaton.after_cell != '\0'))
        ps_json_automaton_clear(&own->json->automaton);
    own->json->automaton.is_inner = true;
    own->json->automaton.after_cell = in_place ? ',' : '\0';
    if (!in_place)
        ps_text_take_own(cells);
    for (size_t row = 0; row < cells->batch.count; row++) {
        cells->spans[row][PS_INNER_JSON] = in_place ? own->raw[row] : copy_cell(cells, json_in(own, row));
        clear_fields(cells->spans[row], own->fields);
    }
    ps_json_find_fields(own->json, walk_cell, own, unused);
    for (unsigned left = own->fields; left; left &= left - 1)
        ps_text_use_spans(cells, (size_t)__builtin_ctz(left), true);
}

void ps_json_dig(ps_text_cells *cells, ps_inner_json *json_of) {
    const ps_header *header = &cells->layout->header;
    ps_phrase faults[PS_BATCH_ROWS];
    bool failed[PS_BATCH_ROWS] = {false};
    unsigned done = 0;
    for (size_t field = 0; field < PS_FIELDS; field++) {
        if (!header->inside[field].loose || header->columns[field] == PS_NO_COLUMN || done >> field & 1)
            continue;
        digging own = {&cells->diggers[field], json_of, field, .faults = &faults, .failed = failed};
        own.path = ps_header_path_into(header, field, &own.fields);
        done |= own.fields;
        dig_column(&own);
    }
    /* Only now can the player be found, wherever that lies. */
    for (size_t row = 0; row < cells->batch.count; row++)
        if (failed[row])
            ps_reject_malformed(cells->consumer, &cells->batch, row, faults[row].text);
}
