#include "ingest/text/json/walk.h"

#include <string.h>

#include "base/encoding.h"
#include "ingest/text/json/syntax.h"

/* The key at which a field was found. */
typedef struct {
    bool found;
    bool exact;
    bool contested;
    unsigned name;
    ps_slice key;
} hit;

typedef struct {
    ps_text_cells *cells;
    ps_json_automaton *automaton; /* Set while the row is learnable. */
    ps_span *spans;
    const char *end;
    bool inner;     /* The text is a copy, taken out of a string or a cell. */
    bool learnable; /* So far, the row is one that the automaton can stand for. */
    const char *fault;
    const char *fault_at;
    hit hits[PS_FIELDS];
    ps_phrase rival; /* The other key for the last contested field. */
    ps_phrase holder;
} walker;

static const char *walk_value(walker *walk, const char *at, unsigned depth, ps_path below, unsigned field);

static const char *fail_at(walker *walk, const char *at, const char *fault) {
    if (!walk->fault) {
        walk->fault = fault;
        walk->fault_at = walk->inner ? NULL : at;
    }
    return NULL;
}

static const char *fail_syntax(walker *walk, const char *at) {
    return fail_at(walk, at,
                   walk->inner ? "the JSON inside a field is not valid, or is cut short," : "not valid JSON");
}

static inline const char *skip_space(const walker *walk, const char *at) {
    while ((uint8_t)*at <= ' ' && at < walk->end && (*at == ' ' || *at == '\t' || *at == '\n' || *at == '\r'))
        at++;
    return at;
}

static ps_span span_of(walker *walk, const char *start, const char *end) {
    ps_text_cells *cells = walk->cells;
    uint32_t size = (uint32_t)(end - start);
    if (walk->inner) {
        if (size >= PS_TEXT_BYTES - PS_PADDING_BYTES - cells->extracts_end)
            return PS_EMPTY_SPAN;
        start = memcpy(cells->own_text + cells->extracts_end, start, size);
        cells->extracts_end += size;
    }
    uint32_t place = (uint32_t)(start - cells->text);
    return (ps_span){place - 1, place + size};
}

/* Returns the field if this key now stands for it, else PS_WHOLE_ROW. */
static unsigned claim_field(walker *walk, unsigned name, bool exact, ps_slice key) {
    unsigned field = walk->cells->consumer->names->items[name].field;
    hit *held = &walk->hits[field];
    walk->learnable &= !held->found;
    if (held->found && held->exact >= exact) {
        if (held->exact == exact) {
            held->contested = true;
            walk->holder = held->key.data ? ps_printable(held->key, 60) : ps_printable(key, 60);
            walk->rival = ps_printable(key, 60);
        }
        return PS_WHOLE_ROW;
    }
    *held = (hit){true, exact, false, name, walk->inner ? (ps_slice){0} : key};
    return field;
}

static const char *walk_member(walker *walk, const char *at, unsigned depth, ps_path path) {
    const char *key_end = *at == '"' ? walk->cells->consumer->kernel->string_end(at + 1) : NULL;
    if (!key_end)
        return fail_syntax(walk, at);
    ps_path ended = {0}, below = {0};
    if (path.loose) {
        ps_slice key = ps_json_unescape((ps_slice){at, (size_t)(key_end + 1 - at)}, &walk->cells->scratch[1]);
        below = ps_path_follow(walk->cells->consumer->names, path, key, &ended);
    }
    const char *colon = skip_space(walk, key_end + 1);
    if (*colon != ':')
        return fail_syntax(walk, colon);
    /* Two settings may name one key. */
    unsigned fields = 0;
    for (uint32_t left = ended.loose; left; left &= left - 1)
        fields |= 1U << claim_field(walk, (unsigned)__builtin_ctz(left), ended.exact & left & -left,
                                    (ps_slice){at + 1, (size_t)(key_end - at - 1)});
    fields &= ~(1U << PS_WHOLE_ROW);
    const char *start = skip_space(walk, colon + 1);
    const char *end =
        walk_value(walk, start, depth, below, fields ? (unsigned)__builtin_ctz(fields) : PS_WHOLE_ROW);
    if (end && fields) {
        ps_span span = span_of(walk, start, end);
        walk->learnable &= (fields & (fields - 1)) == 0 && *start != '{' && *start != '[';
        for (; fields; fields &= fields - 1)
            walk->spans[__builtin_ctz(fields)] = span;
    }
    return end;
}

static const char *walk_container(walker *walk, const char *at, unsigned depth, ps_path path) {
    char closer = *at == '{' ? '}' : ']';
    if (depth >= PS_MAX_NESTING)
        return fail_at(walk, at, "JSON nested deeper than the limit of 256");
    at = skip_space(walk, at + 1);
    if (*at == closer)
        return at + 1;
    for (;;) {
        at = closer == '}' ? walk_member(walk, at, depth + 1, path)
                           : walk_value(walk, at, depth + 1, (ps_path){0}, PS_WHOLE_ROW);
        if (!at)
            return NULL;
        at = skip_space(walk, at);
        if (*at != ',')
            return *at == closer ? at + 1 : fail_syntax(walk, at);
        at = skip_space(walk, at + 1);
    }
}

/* Text that is not an object holds no fields. */
static bool walk_inner(walker *walk, ps_slice json, unsigned depth, ps_path path) {
    json = ps_trim(json);
    if (!ps_slice_starts(json, "{"))
        return true;
    ps_buffer copy = {0};
    ps_buffer_add_slice(&copy, json);
    memset(ps_buffer_room(&copy, PS_PADDING_BYTES), 0, PS_PADDING_BYTES);
    const char *outer_end = walk->end;
    bool was_inner = walk->inner;
    walk->end = copy.data + copy.size;
    walk->inner = true;
    const char *end = walk_container(walk, copy.data, depth, path);
    bool valid = end && (end == walk->end || fail_syntax(walk, end));
    walk->end = outer_end;
    walk->inner = was_inner;
    ps_buffer_free(&copy);
    return valid;
}

static const char *walk_value(walker *walk, const char *at, unsigned depth, ps_path below, unsigned field) {
    if (*at == '{' || *at == '[')
        return walk_container(walk, at, depth, below);
    ps_json_value value = {.start = at, .field = field};
    if (*at == '"') {
        value.kind = PS_VALUE_STRING;
        value.end = walk->cells->consumer->kernel->string_end(at + 1);
        value.end = value.end ? value.end + 1 : NULL;
    } else {
        value.kind = PS_VALUE_BARE;
        value.end = ps_json_bare_end(at);
    }
    if (!value.end)
        return fail_syntax(walk, at);
    if (*at == '"' && below.loose) {
        walk->learnable = false;
        ps_slice json = ps_json_unescape((ps_slice){at, (size_t)(value.end - at)}, &walk->cells->scratch[1]);
        return walk_inner(walk, json, depth, below) ? value.end : NULL;
    }
    if (walk->learnable)
        ps_json_automaton_note(walk->automaton, value);
    return value.end;
}

static void start_walk(walker *walk, ps_text_cells *cells, ps_span *spans, const char *end) {
    walk->cells = cells;
    walk->spans = spans;
    walk->end = end;
    walk->inner = walk->learnable = false;
    walk->fault = walk->fault_at = NULL;
    memset(walk->hits, 0, sizeof walk->hits);
}

static void reject_invalid(const walker *walk, ps_span row) {
    ps_text_cells *cells = walk->cells;
    ps_slice text = ps_span_text(cells, row);
    ps_slice near = ps_trim(walk->fault_at && walk->fault_at < walk->end
                                ? ps_slice_from(text, (size_t)(walk->fault_at - text.data))
                                : text);
    /* Past a fault in a single document there is no telling where its rows begin. */
    if (cells->layout->dialect.terminator == PS_JSON_ROW_END && walk->fault_at)
        ps_consumer_stop(cells->consumer, ps_text_line(cells, row),
                         "%s at %s. Mend the file, or export it again", walk->fault, ps_quoted(near).text);
    else
        ps_text_reject(cells, row, PS_REJECT_FORM, PS_WHOLE_ROW, "%s at %s", walk->fault,
                       ps_quoted(near).text);
}

static bool conclude(walker *walk, ps_span row) {
    ps_text_cells *cells = walk->cells;
    if (walk->fault) {
        reject_invalid(walk, row);
        return false;
    }
    for (unsigned field = 0; field < PS_FIELDS; field++) {
        cells->consumer->found.seen_names |= (uint32_t)walk->hits[field].found << walk->hits[field].name;
        if (!walk->hits[field].contested)
            continue;
        ps_error conflict;
        ps_names_fail_twice(cells->consumer->names, field, ps_slice_of(walk->holder.text),
                            ps_slice_of(walk->rival.text), &conflict);
        if (strcmp(walk->holder.text, walk->rival.text) == 0)
            ps_text_reject(cells, row, PS_REJECT_FORM, PS_WHOLE_ROW, "the key \"%s\" is there twice",
                           walk->rival.text);
        else
            ps_consumer_stop(cells->consumer, ps_text_line(cells, row), "%s", conflict.message);
        return false;
    }
    return true;
}

bool ps_json_walk_row(ps_text_cells *cells, ps_json_automaton *automaton, ps_span row, ps_span *spans) {
    ps_text_take_own(cells);
    ps_slice text = ps_span_text(cells, row);
    walker walk;
    start_walk(&walk, cells, spans, text.data + text.size);
    walk.automaton = automaton;
    walk.learnable = ps_json_automaton_begin(automaton);
    const char *at =
        skip_space(&walk, text.data + (ps_slice_starts(text, PS_UTF8_BOM) ? strlen(PS_UTF8_BOM) : 0));
    if (at == walk.end || (*at == '\x1A' && at + 1 == walk.end))
        return false;
    at = *at == '{' ? walk_container(&walk, at, 0, ps_path_start(cells->consumer->names))
                    : fail_at(&walk, at, "not a JSON object");
    if (at && skip_space(&walk, at) != walk.end)
        fail_syntax(&walk, at);
    if (!conclude(&walk, row))
        return false;
    if (walk.learnable)
        ps_json_automaton_learn(automaton, text);
    else
        automaton->value_count = 0;
    return true;
}

bool ps_json_walk_cell(ps_text_cells *cells, ps_span row, ps_slice json, ps_path path, ps_span *spans) {
    walker walk;
    ps_text_take_own(cells);
    start_walk(&walk, cells, spans, NULL);
    walk_inner(&walk, json, 0, path);
    return conclude(&walk, row);
}
