#include "ingest/text/json/walk.h"

#include "base/encoding.h"
#include "ingest/text/json/descent.h"

static void start_walk(ps_json_walk *walk, ps_text_cells *cells, ps_span *spans, const char *end) {
    walk->cells = cells;
    walk->spans = spans;
    walk->end = end;
    walk->inner = walk->learnable = walk->too_deep = false;
    walk->fault = walk->fault_at = NULL;
    walk->spellings = walk->entry = walk->wrappers = 0;
    memset(walk->hits.fields, 0, sizeof walk->hits.fields);
}

static bool reject_invalid(const ps_json_walk *walk, ps_span row) {
    ps_text_cells *cells = walk->cells;
    ps_slice text = ps_span_text(cells, row);
    ps_slice near = ps_trim(walk->fault_at && walk->fault_at < walk->end
                                ? ps_slice_from(text, (size_t)(walk->fault_at - text.data))
                                : text);
    /* Past a fault in a single document there is no telling where its rows begin. */
    if (cells->layout->dialect.terminator != PS_JSON_ROW_END || !walk->fault_at)
        return ps_text_reject(cells, row, PS_REJECT_FORM, walk->fault_at ? PS_WHOLE_ROW : PS_TIME, "%s at %s",
                              walk->fault, ps_quoted(near).text);
    ps_consumer_stop(cells->consumer, ps_text_line(cells, row), "%s at %s. Mend the file, or export it again",
                     walk->fault, ps_quoted(near).text);
    return false;
}

/* False for a fault, or else for a conflict. */
static bool is_sound(ps_json_walk *walk, bool is_overlong, ps_error *conflict) {
    if (is_overlong || (walk->too_deep && !walk->fault)) {
        walk->fault = is_overlong ? PS_OVERLONG_FAULT : "JSON nested deeper than the limit of 256";
        walk->fault_at = NULL;
    }
    if (walk->fault || ps_hits_conflict(&walk->hits, walk->cells->consumer->names, conflict))
        return false;
    walk->learnable &= ps_hits_conclude(&walk->hits, walk->cells, walk->spans);
    return true;
}

static bool conclude(ps_json_walk *walk, ps_span row) {
    ps_text_cells *cells = walk->cells;
    ps_error conflict;
    if (is_sound(walk, cells->piece.is_overlong, &conflict))
        return true;
    if ((walk->fault ? reject_invalid(walk, row)
                     : ps_text_reject(cells, row, PS_REJECT_FORM, PS_TIME, "%s", conflict.message)) &&
        !ps_text_blame(cells, walk->spans[PS_PLAYER], true))
        ps_text_blame(cells, walk->spans[PS_PLAYER_FALLBACK], true);
    return false;
}

/* An exporter may also give up in JSON. */
static bool is_error_report(const ps_json_walk *walk, ps_slice text) {
    static const char *const words[] = {"rror", "xception", "essage"};
    bool any = false;
    for (unsigned field = 0; field < PS_FIELDS; field++)
        if (walk->hits.fields[field].found)
            return false;
    for (size_t i = 0; i < PS_COUNT(words); i++)
        any |= memmem(text.data, text.size, words[i], strlen(words[i])) != NULL;
    return any;
}

bool ps_json_walk_row(ps_text_cells *cells, ps_json_automaton *automaton, ps_span row, ps_span *spans) {
    ps_text_take_own(cells);
    ps_slice text = ps_span_text(cells, row);
    ps_json_walk walk;
    start_walk(&walk, cells, spans, text.data + text.size);
    walk.automaton = automaton;
    walk.learnable = ps_json_automaton_begin(automaton);
    const char *at =
        ps_walk_skip_space(&walk, text.data + (ps_slice_starts(text, PS_UTF8_BOM) ? strlen(PS_UTF8_BOM) : 0));
    if (at == walk.end || (*at == '\x1A' && at + 1 == walk.end))
        return false;
    const bool is_object = *at == '{';
    at = is_object ? ps_json_descend(&walk, at, ps_path_start(cells->consumer->names))
                   : ps_walk_fail(&walk, at, "not a JSON object");
    if (at && ps_walk_skip_space(&walk, at) != walk.end)
        ps_walk_fail_syntax(&walk, at);
    if (!is_object || is_error_report(&walk, text))
        ps_text_note_stranger(cells, row);
    /* A row without a time may be such a report, which has to be looked at. */
    walk.learnable &= walk.hits.fields[PS_TIME].found;
    if (!conclude(&walk, row))
        return false;
    if (walk.learnable)
        ps_json_automaton_learn(automaton, text);
    else
        automaton->value_count = 0;
    return true;
}

ps_status ps_json_walk_cell(ps_text_cells *cells, ps_json_automaton *automaton, ps_buffer *json, ps_path path,
                            ps_span *spans, ps_error *error) {
    memset(ps_buffer_room(json, PS_PADDING_BYTES), 0, PS_PADDING_BYTES);
    const ps_slice text = ps_buffer_slice(json);
    if (!ps_json_may_hold_fields(text))
        return PS_OK;
    ps_json_walk walk;
    ps_text_take_own(cells);
    start_walk(&walk, cells, spans, text.data + text.size);
    walk.inner = true;
    walk.automaton = automaton;
    walk.learnable = ps_json_automaton_begin(automaton);
    const char *end = ps_json_descend(&walk, text.data, path);
    if (end && end != walk.end)
        ps_walk_fail_syntax(&walk, end);
    if (!is_sound(&walk, text.size > PS_ROW_MAX_BYTES, error))
        return walk.fault ? ps_fail(error, PS_BAD_INPUT, "%s at %s", walk.fault, ps_quoted(text).text)
                          : PS_BAD_INPUT;
    if (walk.learnable)
        ps_json_automaton_learn(automaton, text);
    return PS_OK;
}
