#include "ingest/text/json/descent.h"

#include "ingest/text/json/syntax.h"

/* What a value is wanted for. */
typedef struct {
    ps_path below;      /* The names that go on inside it. */
    unsigned fields;    /* One bit for each that it is the value of. */
    uint64_t spellings; /* Of the names that its key completes. */
    bool is_never_null;
} purpose;

static const char *walk_value(ps_json_walk *walk, const char *at, unsigned depth, const purpose *wanted);

static const purpose no_purpose;

/* Past the string that starts at `at`, or NULL. */
static const char *string_end(const ps_json_walk *walk, const char *at) {
    const char *quote = *at == '"' ? walk->cells->consumer->kernel->string_end(at + 1) : NULL;
    return quote ? quote + 1 : NULL;
}

static void take_value(ps_json_walk *walk, unsigned fields, const char *start, const char *end) {
    const ps_slice value = {start, (size_t)(end - start)};
    const uint32_t place = walk->inner ? 0 : (uint32_t)(start - walk->cells->text);
    const ps_span span =
        walk->inner ? ps_extract(walk->cells, 0, value) : (ps_span){place - 1, place + (uint32_t)value.size};
    walk->learnable &= (fields & (fields - 1)) == 0;
    for (; fields; fields &= fields - 1)
        walk->spans[__builtin_ctz(fields)] = span;
}

/* `key` has its quotes. Two settings may name one key. */
static purpose follow_key(ps_json_walk *walk, ps_path path, ps_slice key) {
    ps_consumer *consumer = walk->cells->consumer;
    const ps_key_meaning *meaning = ps_key_meaning_of(&walk->cells->keys, consumer, path, key);
    const ps_path ended = meaning->ended;
    purpose wanted = {.below = meaning->below};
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
    walk->spellings |= wanted.spellings;
    if (consumer->wants_hint && meaning->looks_like_length && !(wanted.fields & ~(1U << PS_DURATION)))
        ps_consumer_note_name(consumer, ps_json_unescape(key, &walk->cells->scratch[1]));
    return wanted;
}

/* Before the key's value is walked. */
static void note_if_data(ps_json_walk *walk, ps_path path, ps_slice key) {
    ps_key_census *census = &walk->automaton->census;
    const bool is_rare = census->stage != PS_CENSUS_NONE && ps_census_visit(census, key);
    if (is_rare && walk->learnable && ps_key_is_idle(&walk->cells->keys, walk->cells->consumer, &path, key))
        ps_json_automaton_note(walk->automaton,
                               (ps_json_value){key.data, key.data + key.size, PS_VALUE_STRING, PS_WHOLE_ROW,
                                               walk->spellings, walk->entry, .is_key = true, .path = path});
}

/* MongoDB and GA4 put a value into an object, under a key that names its type. */
static bool is_type_name(ps_slice key) {
    static const char *const names[] = {"\"$date\"",         "\"$numberInt\"",     "\"$numberLong\"",
                                        "\"$numberDouble\"", "\"$numberDecimal\"", "\"$oid\"",
                                        "\"$uuid\"",         "\"string_value\"",   "\"int_value\"",
                                        "\"float_value\"",   "\"double_value\""};
#pragma GCC unroll 16
    for (size_t i = 0; i < PS_COUNT(names); i++)
        if (ps_slice_is(key, names[i]))
            return true;
    return false;
}

/* Which of GA4's four is not null changes from row to row, so a null is no value to the automaton. */
static const char *walk_typed(ps_json_walk *walk, const char *at, unsigned depth, purpose wanted) {
    walk->learnable &= walk->wrappers == 1 && *at != '{';
    wanted.is_never_null = true;
    if (*at != 'n')
        return walk_value(walk, at, depth, &wanted);
    const char *end = ps_json_bare_end(at);
    return end ? end : ps_walk_fail_syntax(walk, at);
}

/* `entry` is what the member "value" is wanted for, in an entry of a list of keys and values; else NULL. */
static const char *walk_member(ps_json_walk *walk, const char *at, unsigned depth, const purpose *wanted,
                               const purpose *entry) {
    const char *key_end = string_end(walk, at);
    if (!key_end)
        return ps_walk_fail_syntax(walk, at);
    const ps_slice key = {at, (size_t)(key_end - at)};
    const char *colon = ps_walk_skip_space(walk, key_end);
    if (*colon != ':')
        return ps_walk_fail_syntax(walk, colon);
    at = ps_walk_skip_space(walk, colon + 1);
    if (entry)
        return walk_value(walk, at, depth, ps_slice_is(key, "\"value\"") ? entry : &no_purpose);
    if (wanted->spellings && is_type_name(key))
        return key.data[1] == '$' ? walk_value(walk, at, depth, wanted)
                                  : walk_typed(walk, at, depth, *wanted);
    if (!wanted->spellings)
        note_if_data(walk, wanted->below, key);
    if (!wanted->below.loose && !walk->cells->consumer->wants_hint)
        return walk_value(walk, at, depth, &no_purpose);
    const purpose inside = follow_key(walk, wanted->below, key);
    return walk_value(walk, at, depth, &inside);
}

/* Goes on to the row's player, who may be named after it. */
static const char *skip_too_deep(ps_json_walk *walk, const char *at) {
    walk->too_deep = true;
    walk->learnable = false;
    for (size_t depth = 0; at && at < walk->end;) {
        depth += (size_t)(*at == '{' || *at == '[') - (size_t)(*at == '}' || *at == ']');
        at = *at == '"' ? string_end(walk, at) : at + 1;
        if (depth == 0)
            return at;
    }
    return ps_walk_fail_syntax(walk, walk->end);
}

/* The string under "key" in the object at `at`, with its quotes. It may come after the value. */
static ps_slice entry_key(const ps_json_walk *walk, const char *at) {
    for (size_t depth = 0; at && at < walk->end;) {
        const char *next = *at == '"' ? string_end(walk, at) : at + 1;
        depth += (size_t)(*at == '{' || *at == '[') - (size_t)(*at == '}' || *at == ']');
        if (depth == 0)
            break;
        if (next && depth == 1 && ps_slice_is((ps_slice){at, (size_t)(next - at)}, "\"key\"") &&
            *ps_walk_skip_space(walk, next) == ':') {
            const char *key = ps_walk_skip_space(walk, ps_walk_skip_space(walk, next) + 1),
                       *end = string_end(walk, key);
            return (ps_slice){key, end ? (size_t)(end - key) : 0};
        }
        at = next;
    }
    return (ps_slice){0};
}

static const char *walk_container(ps_json_walk *walk, const char *at, unsigned depth, const purpose *wanted,
                                  const purpose *entry);

/* Past `text` and the space around it, or NULL. */
static const char *pass(const ps_json_walk *walk, const char *at, const char *text) {
    at = at ? ps_walk_skip_space(walk, at) : NULL;
    return at && ps_slice_starts((ps_slice){at, (size_t)(walk->end - at)}, text)
               ? ps_walk_skip_space(walk, at + strlen(text))
               : NULL;
}

/* An entry that starts with its key, and then its value, is the only kind that the automaton can stand for.
 * Gives the start of that value, or NULL. */
static const char *usual_entry_value(const ps_json_walk *walk, const char *at, ps_slice *key) {
    const char *start = pass(walk, pass(walk, at + 1, "\"key\""), ":"),
               *end = start ? string_end(walk, start) : NULL;
    *key = (ps_slice){start, end ? (size_t)(end - start) : 0};
    return pass(walk, pass(walk, pass(walk, end, ","), "\"value\""), ":");
}

static const char *walk_members(ps_json_walk *walk, const char *at, char closer, unsigned depth,
                                const purpose *wanted, const purpose *entry);

static const char *walk_usual_entry(ps_json_walk *walk, const char *value, unsigned depth,
                                    const purpose *entry) {
    walk->entry = entry->spellings;
    const char *at = walk_value(walk, value, depth + 1, entry);
    walk->entry = 0;
    if (!at)
        return NULL;
    at = ps_walk_skip_space(walk, at);
    walk->learnable &= *at == '}' && !entry->below.loose;
    if (*at == ',')
        return walk_members(walk, ps_walk_skip_space(walk, at + 1), '}', depth, &no_purpose, entry);
    return *at == '}' ? at + 1 : ps_walk_fail_syntax(walk, at);
}

/* A list of objects with a key and a value, as GA4's event_params are, is read as one object. */
static const char *walk_item(ps_json_walk *walk, const char *at, unsigned depth, ps_path path) {
    ps_slice key = {0};
    const bool may_be_entry = path.loose && *at == '{';
    const char *value = may_be_entry && depth < PS_MAX_NESTING ? usual_entry_value(walk, at, &key) : NULL;
    if (may_be_entry && !value)
        key = entry_key(walk, at);
    walk->learnable &= value || !path.loose;
    if (key.size == 0)
        return walk_value(walk, at, depth, &no_purpose);
    note_if_data(walk, path, key);
    const purpose entry = follow_key(walk, path, key);
    return value ? walk_usual_entry(walk, value, depth, &entry)
                 : walk_container(walk, at, depth, &no_purpose, &entry);
}

static const char *walk_members(ps_json_walk *walk, const char *at, char closer, unsigned depth,
                                const purpose *wanted, const purpose *entry) {
    for (;;) {
        at = closer == '}' ? walk_member(walk, at, depth + 1, wanted, entry)
                           : walk_item(walk, at, depth + 1, wanted->below);
        if (!at)
            return NULL;
        at = ps_walk_skip_space(walk, at);
        if (*at != ',')
            return *at == closer ? at + 1 : ps_walk_fail_syntax(walk, at);
        at = ps_walk_skip_space(walk, at + 1);
    }
}

static const char *walk_container(ps_json_walk *walk, const char *at, unsigned depth, const purpose *wanted,
                                  const purpose *entry) {
    const char closer = *at == '{' ? '}' : ']';
    if (depth >= PS_MAX_NESTING)
        return skip_too_deep(walk, at);
    at = ps_walk_skip_space(walk, at + 1);
    return *at == closer ? at + 1 : walk_members(walk, at, closer, depth, wanted, entry);
}

static bool walk_inner(ps_json_walk *walk, ps_slice string, unsigned depth, ps_path path) {
    const ps_slice whole = ps_json_unescape(string, &walk->cells->scratch[1]), json = ps_trim(whole);
    walk->learnable &= !walk->inner && json.size == whole.size && ps_json_may_hold_fields(json);
    if (!ps_json_may_hold_fields(json))
        return true;
    ps_buffer copy = {0};
    ps_buffer_room(&copy, json.size + PS_PADDING_BYTES);
    ps_buffer_add_slice(&copy, json);
    memset(ps_buffer_room(&copy, PS_PADDING_BYTES), 0, PS_PADDING_BYTES);
    const char *outer_end = walk->end;
    const bool was_inner = walk->inner;
    const size_t first_value = walk->automaton->value_count;
    walk->end = copy.data + copy.size;
    walk->inner = true;
    const char *end = walk_container(walk, copy.data, depth, &(purpose){.below = path}, NULL);
    bool valid = end && (end == walk->end || ps_walk_fail_syntax(walk, end));
    walk->learnable = walk->learnable && valid &&
                      ps_json_automaton_note_string(walk->automaton, first_value, string, copy.data);
    walk->end = outer_end;
    walk->inner = was_inner;
    ps_buffer_free(&copy);
    return valid;
}

/* A container is its field's value itself, which is then rejected, unless it wraps one. */
static const char *walk_wrapper(ps_json_walk *walk, const char *at, unsigned depth, const purpose *wanted) {
    const unsigned field = wanted->fields ? (unsigned)__builtin_ctz(wanted->fields) : PS_WHOLE_ROW;
    const char *key = ps_walk_skip_space(walk, at + 1), *key_end = *at == '{' ? string_end(walk, key) : NULL;
    const bool wraps = key_end && is_type_name((ps_slice){key, (size_t)(key_end - key)});
    if (wraps && field != PS_WHOLE_ROW)
        walk->spans[field] = PS_EMPTY_SPAN;
    walk->wrappers++;
    const char *end =
        walk_container(walk, at, depth, wraps ? wanted : &(purpose){.below = wanted->below}, NULL);
    walk->wrappers--;
    walk->learnable &= wraps;
    if (end && !wraps && wanted->fields)
        take_value(walk, wanted->fields, at, end);
    return end;
}

static const char *walk_value(ps_json_walk *walk, const char *at, unsigned depth, const purpose *wanted) {
    if (*at == '{' || *at == '[')
        return wanted->spellings ? walk_wrapper(walk, at, depth, wanted)
                                 : walk_container(walk, at, depth, wanted, NULL);
    const char *end = *at == '"' ? string_end(walk, at) : ps_json_bare_end(at);
    if (!end)
        return ps_walk_fail_syntax(walk, at);
    if (wanted->fields)
        take_value(walk, wanted->fields, at, end);
    if (*at == '"' && wanted->below.loose) {
        walk->learnable &= !wanted->spellings;
        return walk_inner(walk, (ps_slice){at, (size_t)(end - at)}, depth, wanted->below) ? end : NULL;
    }
    if (walk->learnable) {
        const bool leads = wanted->fields && wanted->spellings & walk->cells->leads.leading;
        ps_json_automaton_note(walk->automaton,
                               (ps_json_value){at, end, *at == '"' ? PS_VALUE_STRING : PS_VALUE_BARE,
                                               leads ? (unsigned)__builtin_ctz(wanted->fields) : PS_WHOLE_ROW,
                                               walk->spellings, walk->entry,
                                               .is_never_null = wanted->is_never_null});
    }
    return end;
}

const char *ps_json_descend(ps_json_walk *walk, const char *at, ps_path path) {
    return walk_container(walk, at, 0, &(purpose){.below = path}, NULL);
}
