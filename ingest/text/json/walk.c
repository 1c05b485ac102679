#include "ingest/text/json/walk.h"

#include "base/encoding.h"
#include "ingest/text/json/hits.h"
#include "ingest/text/json/syntax.h"

typedef struct {
    ps_text_cells *cells;
    ps_json_automaton *automaton; /* Set while the row is learnable. */
    ps_span *spans;
    const char *end;
    bool inner;     /* The text is a copy, taken out of a string or a cell. */
    bool learnable; /* So far, the row is one that the automaton can stand for. */
    bool too_deep;
    const char *fault;
    const char *fault_at;
    ps_hits hits;
} walker;

/* What a value is wanted for. */
typedef struct {
    ps_path below;      /* The names that go on inside it. */
    unsigned fields;    /* One bit for each that it is the value of. */
    uint64_t spellings; /* Of the names that its key completes. */
} purpose;

static const char *walk_value(walker *walk, const char *at, unsigned depth, const purpose *wanted);

static const purpose no_purpose;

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

/* Past the string that starts at `at`, or NULL. */
static const char *string_end(const walker *walk, const char *at) {
    const char *quote = *at == '"' ? walk->cells->consumer->kernel->string_end(at + 1) : NULL;
    return quote ? quote + 1 : NULL;
}

static void take_value(walker *walk, unsigned fields, const char *start, const char *end) {
    const ps_slice value = {start, (size_t)(end - start)};
    const uint32_t place = walk->inner ? 0 : (uint32_t)(start - walk->cells->text);
    const ps_span span =
        walk->inner ? ps_extract(walk->cells, 0, value) : (ps_span){place - 1, place + (uint32_t)value.size};
    walk->learnable &= (fields & (fields - 1)) == 0;
    for (; fields; fields &= fields - 1)
        walk->spans[__builtin_ctz(fields)] = span;
}

/* `key` has its quotes. Two settings may name one key. */
static purpose follow_key(walker *walk, ps_path path, ps_slice key) {
    ps_consumer *consumer = walk->cells->consumer;
    const ps_slice text = ps_json_unescape(key, &walk->cells->scratch[1]);
    ps_path ended = {0};
    purpose wanted = {.below =
                          path.loose ? ps_path_follow(consumer->names, path, text, &ended) : (ps_path){0}};
    for (uint32_t left = ended.loose; left; left &= left - 1) {
        const unsigned name = (unsigned)__builtin_ctz(left),
                       spelling = name + (ended.exact >> name & 1) * PS_MAX_NAMES;
        const unsigned field = consumer->names->items[name].field;
        walk->learnable &= !(walk->hits.fields[field].found && walk->hits.fields[field].spelling == spelling);
        wanted.spellings |= UINT64_C(1) << spelling;
        wanted.fields |= (unsigned)ps_hits_claim(&walk->hits, walk->cells, spelling,
                                                 (ps_slice){key.data + 1, key.size - 2}, !walk->inner)
                         << field;
    }
    if (consumer->wants_hint && !(wanted.fields & ~(1U << PS_DURATION)))
        ps_consumer_note_name(consumer, text);
    return wanted;
}

/* MongoDB and GA4 put a value into an object, under a key that names its type. */
static bool is_type_name(ps_slice key) {
    static const char *const names[] = {"\"$date\"",         "\"$numberInt\"",     "\"$numberLong\"",
                                        "\"$numberDouble\"", "\"$numberDecimal\"", "\"$oid\"",
                                        "\"$uuid\"",         "\"string_value\"",   "\"int_value\"",
                                        "\"float_value\"",   "\"double_value\""};
    for (size_t i = 0; i < PS_COUNT(names); i++)
        if (ps_slice_is(key, names[i]))
            return true;
    return false;
}

/* `entry` is what the member "value" is wanted for, in an entry of a list of keys and values; else NULL. */
static const char *walk_member(walker *walk, const char *at, unsigned depth, const purpose *wanted,
                               const purpose *entry) {
    const char *key_end = string_end(walk, at);
    if (!key_end)
        return fail_syntax(walk, at);
    const ps_slice key = {at, (size_t)(key_end - at)};
    const char *colon = skip_space(walk, key_end);
    if (*colon != ':')
        return fail_syntax(walk, colon);
    at = skip_space(walk, colon + 1);
    if (entry)
        return walk_value(walk, at, depth, ps_slice_is(key, "\"value\"") ? entry : &no_purpose);
    if (wanted->spellings && is_type_name(key)) {
        /* Which of GA4's four is not null changes from row to row. */
        walk->learnable &= key.data[1] == '$';
        return walk_value(walk, at, depth, *at == 'n' && key.data[1] != '$' ? &no_purpose : wanted);
    }
    if (!wanted->below.loose && !walk->cells->consumer->wants_hint)
        return walk_value(walk, at, depth, &no_purpose);
    const purpose inside = follow_key(walk, wanted->below, key);
    return walk_value(walk, at, depth, &inside);
}

/* Goes on to the row's player, who may be named after it. */
static const char *skip_too_deep(walker *walk, const char *at) {
    walk->too_deep = true;
    walk->learnable = false;
    for (size_t depth = 0; at && at < walk->end;) {
        depth += (size_t)(*at == '{' || *at == '[') - (size_t)(*at == '}' || *at == ']');
        at = *at == '"' ? string_end(walk, at) : at + 1;
        if (depth == 0)
            return at;
    }
    return fail_syntax(walk, walk->end);
}

/* The string under "key" in the object at `at`, with its quotes. It may come after the value. */
static ps_slice entry_key(const walker *walk, const char *at) {
    for (size_t depth = 0; at && at < walk->end;) {
        const char *next = *at == '"' ? string_end(walk, at) : at + 1;
        depth += (size_t)(*at == '{' || *at == '[') - (size_t)(*at == '}' || *at == ']');
        if (depth == 0)
            break;
        if (next && depth == 1 && ps_slice_is((ps_slice){at, (size_t)(next - at)}, "\"key\"") &&
            *skip_space(walk, next) == ':') {
            const char *key = skip_space(walk, skip_space(walk, next) + 1), *end = string_end(walk, key);
            return (ps_slice){key, end ? (size_t)(end - key) : 0};
        }
        at = next;
    }
    return (ps_slice){0};
}

static const char *walk_container(walker *walk, const char *at, unsigned depth, const purpose *wanted,
                                  const purpose *entry);

/* A list of objects with a key and a value, as GA4's event_params are, is read as one object. */
static const char *walk_item(walker *walk, const char *at, unsigned depth, ps_path path) {
    const ps_slice key = path.loose && *at == '{' ? entry_key(walk, at) : (ps_slice){0};
    walk->learnable &= !path.loose;
    if (key.size == 0)
        return walk_value(walk, at, depth, &no_purpose);
    const purpose entry = follow_key(walk, path, key);
    return walk_container(walk, at, depth, &no_purpose, &entry);
}

static const char *walk_container(walker *walk, const char *at, unsigned depth, const purpose *wanted,
                                  const purpose *entry) {
    const char closer = *at == '{' ? '}' : ']';
    if (depth >= PS_MAX_NESTING)
        return skip_too_deep(walk, at);
    at = skip_space(walk, at + 1);
    if (*at == closer)
        return at + 1;
    for (;;) {
        at = closer == '}' ? walk_member(walk, at, depth + 1, wanted, entry)
                           : walk_item(walk, at, depth + 1, wanted->below);
        if (!at)
            return NULL;
        at = skip_space(walk, at);
        if (*at != ',')
            return *at == closer ? at + 1 : fail_syntax(walk, at);
        at = skip_space(walk, at + 1);
    }
}

/* Text that is not an object, or a list of keys and values, holds no fields. */
static bool may_hold_fields(ps_slice json) {
    return ps_slice_starts(json, "{") || ps_slice_starts(json, "[{\"");
}

static bool walk_inner(walker *walk, ps_slice json, unsigned depth, ps_path path) {
    json = ps_trim(json);
    if (!may_hold_fields(json))
        return true;
    ps_buffer copy = {0};
    ps_buffer_add_slice(&copy, json);
    memset(ps_buffer_room(&copy, PS_PADDING_BYTES), 0, PS_PADDING_BYTES);
    const char *outer_end = walk->end;
    bool was_inner = walk->inner;
    walk->end = copy.data + copy.size;
    walk->inner = true;
    const char *end = walk_container(walk, copy.data, depth, &(purpose){.below = path}, NULL);
    bool valid = end && (end == walk->end || fail_syntax(walk, end));
    walk->end = outer_end;
    walk->inner = was_inner;
    ps_buffer_free(&copy);
    return valid;
}

/* A container is its field's value itself, which is then rejected, unless it wraps one. */
static const char *walk_wrapper(walker *walk, const char *at, unsigned depth, const purpose *wanted) {
    const unsigned field = wanted->fields ? (unsigned)__builtin_ctz(wanted->fields) : PS_WHOLE_ROW;
    const char *key = skip_space(walk, at + 1), *key_end = *at == '{' ? string_end(walk, key) : NULL;
    const bool wraps = key_end && is_type_name((ps_slice){key, (size_t)(key_end - key)});
    if (wraps && field != PS_WHOLE_ROW)
        walk->spans[field] = PS_EMPTY_SPAN;
    const char *end =
        walk_container(walk, at, depth, wraps ? wanted : &(purpose){.below = wanted->below}, NULL);
    walk->learnable &= wraps;
    if (end && !wraps && wanted->fields)
        take_value(walk, wanted->fields, at, end);
    return end;
}

static const char *walk_value(walker *walk, const char *at, unsigned depth, const purpose *wanted) {
    if (*at == '{' || *at == '[')
        return wanted->spellings ? walk_wrapper(walk, at, depth, wanted)
                                 : walk_container(walk, at, depth, wanted, NULL);
    const char *end = *at == '"' ? string_end(walk, at) : ps_json_bare_end(at);
    if (!end)
        return fail_syntax(walk, at);
    if (wanted->fields)
        take_value(walk, wanted->fields, at, end);
    if (*at == '"' && wanted->below.loose) {
        walk->learnable = false;
        return walk_inner(walk,
                          ps_json_unescape((ps_slice){at, (size_t)(end - at)}, &walk->cells->scratch[1]),
                          depth, wanted->below)
                   ? end
                   : NULL;
    }
    if (walk->learnable) {
        const bool leads = wanted->fields && wanted->spellings & walk->cells->leads.leading;
        ps_json_automaton_note(walk->automaton,
                               (ps_json_value){at, end, *at == '"' ? PS_VALUE_STRING : PS_VALUE_BARE,
                                               leads ? (unsigned)__builtin_ctz(wanted->fields) : PS_WHOLE_ROW,
                                               wanted->spellings});
    }
    return end;
}

static void start_walk(walker *walk, ps_text_cells *cells, ps_span *spans, const char *end) {
    walk->cells = cells;
    walk->spans = spans;
    walk->end = end;
    walk->inner = walk->learnable = walk->too_deep = false;
    walk->fault = walk->fault_at = NULL;
    memset(walk->hits.fields, 0, sizeof walk->hits.fields);
}

static bool reject_invalid(const walker *walk, ps_span row) {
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
static bool is_sound(walker *walk, bool is_overlong, ps_error *conflict) {
    if (is_overlong || (walk->too_deep && !walk->fault)) {
        walk->fault = is_overlong ? PS_OVERLONG_FAULT : "JSON nested deeper than the limit of 256";
        walk->fault_at = NULL;
    }
    if (walk->fault || ps_hits_conflict(&walk->hits, walk->cells->consumer->names, conflict))
        return false;
    walk->learnable &= ps_hits_conclude(&walk->hits, walk->cells, walk->spans);
    return true;
}

static bool conclude(walker *walk, ps_span row) {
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
static bool is_error_report(const walker *walk, ps_slice text) {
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
    walker walk;
    start_walk(&walk, cells, spans, text.data + text.size);
    walk.automaton = automaton;
    walk.learnable = ps_json_automaton_begin(automaton);
    const char *at =
        skip_space(&walk, text.data + (ps_slice_starts(text, PS_UTF8_BOM) ? strlen(PS_UTF8_BOM) : 0));
    if (at == walk.end || (*at == '\x1A' && at + 1 == walk.end))
        return false;
    const bool is_object = *at == '{';
    at = is_object
             ? walk_container(&walk, at, 0, &(purpose){.below = ps_path_start(cells->consumer->names)}, NULL)
             : fail_at(&walk, at, "not a JSON object");
    if (at && skip_space(&walk, at) != walk.end)
        fail_syntax(&walk, at);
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
    if (!may_hold_fields(text))
        return PS_OK;
    walker walk;
    ps_text_take_own(cells);
    start_walk(&walk, cells, spans, text.data + text.size);
    walk.inner = true;
    walk.automaton = automaton;
    walk.learnable = ps_json_automaton_begin(automaton);
    const char *end = walk_container(&walk, text.data, 0, &(purpose){.below = path}, NULL);
    if (end && end != walk.end)
        fail_syntax(&walk, end);
    if (!is_sound(&walk, text.size > PS_ROW_MAX_BYTES, error))
        return walk.fault ? ps_fail(error, PS_BAD_INPUT, "%s at %s", walk.fault, ps_quoted(text).text)
                          : PS_BAD_INPUT;
    if (walk.learnable)
        ps_json_automaton_learn(automaton, text);
    return PS_OK;
}
