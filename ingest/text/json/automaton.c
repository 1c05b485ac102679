#include "ingest/text/json/automaton.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "ingest/text/json/syntax.h"
#include "ingest/text/template/row_template.h"

enum {
    MOST_STEPS = 16384,
    MOST_VALUES = 4096,
    MOST_ALTERNATIVES = 64,
    MOST_PATH_BYTES = 256,
    LITERAL_BYTES = 512 << 10,
    /* Rows may change for good part-way through a file, so a full set that keeps missing is started anew. */
    MISSES_BEFORE_RESTART = 1 << 16,
    /* Where a state has too many steps, most rows cannot be learnt, and trying costs more than reading them.
     */
    MISSES_AFTER_TOO_MANY_KEYS = 32
};

void ps_json_automaton_clear(ps_json_automaton *automaton) {
    /* Guesses may still name these steps. */
    for (size_t i = 0; i < automaton->step_count; i++)
        automaton->steps[i].from = NULL;
    ps_string_set_free(&automaton->state_names);
    automaton->step_count = automaton->literal_bytes = automaton->misses_while_full = 0;
    automaton->misses_to_wait = 0;
}

void ps_json_automaton_free(ps_json_automaton *automaton) {
    ps_json_automaton_clear(automaton);
    ps_buffer_free(&automaton->path);
    ps_buffer_free(&automaton->quoted);
    free(automaton->states);
    free(automaton->steps);
    free(automaton->literals);
    free(automaton->values);
    free(automaton->guesses);
}

bool ps_json_automaton_begin(ps_json_automaton *automaton) {
    if (!automaton->steps) {
        automaton->states = ps_alloc(MOST_STEPS + 1, sizeof *automaton->states);
        automaton->steps = ps_alloc(MOST_STEPS, sizeof *automaton->steps);
        automaton->literals = ps_alloc(LITERAL_BYTES + PS_STEP_HEAD_BYTES, 1);
        automaton->values = ps_alloc(MOST_VALUES, sizeof *automaton->values);
        automaton->guesses = ps_alloc(1 << PS_GUESS_BITS, sizeof *automaton->guesses);
    }
    if (automaton->misses_while_full > 0 && ++automaton->misses_while_full == MISSES_BEFORE_RESTART)
        ps_json_automaton_clear(automaton);
    automaton->value_count = 0;
    automaton->string = (ps_slice){0};
    automaton->misses_to_wait -= automaton->misses_to_wait > 0;
    const bool has_room = automaton->misses_while_full == 0 && automaton->misses_to_wait == 0;
    automaton->unlearnt_rows += !has_room;
    return has_room;
}

void ps_json_automaton_note(ps_json_automaton *automaton, ps_json_value value) {
    if (automaton->value_count < MOST_VALUES)
        automaton->values[automaton->value_count++] = value;
}

/* Past the next `size` bytes that a string stands for. NULL at an escape by number that is neither inert nor
 * a quote. */
static const char *pass_escaped(const char *at, const char *end, size_t size) {
    while (at && size > 0) {
        uint32_t code = 0;
        at = *at != '\\'                                              ? at + 1
             : at[1] != 'u'                                           ? at + 2
             : ps_json_quote_bytes(at) || ps_json_escape_is_inert(at) ? ps_json_take_escape(at, end, &code)
                                                                      : NULL;
        size -= 1U + (code > 0x7F) + (code > 0x7FF) + (code > 0xFFFF);
    }
    return at;
}

/* From the last byte of an escaped quote to its backslash. */
static const char *escape_before(const char *last) {
    return last - (*last == '"' ? 1 : 5);
}

bool ps_json_automaton_note_string(ps_json_automaton *automaton, size_t first, ps_slice string,
                                   const char *text) {
    const char *at = automaton->string.data ? NULL : string.data + 1, *end = string.data + string.size - 1;
    automaton->string = string;
    for (ps_json_value *value = automaton->values + first;
         at && value < automaton->values + automaton->value_count; value++) {
        const char *start = pass_escaped(at, end, (size_t)(value->start - text));
        at = pass_escaped(start, end, (size_t)(value->end - value->start));
        if (!at)
            break;
        /* So that here too one byte lies at each end of a string's text. */
        const bool is_string = value->kind == PS_VALUE_STRING;
        text = value->end;
        value->start = is_string ? start + ps_json_quote_bytes(start) - 1 : start;
        value->end = is_string ? escape_before(at - 1) + 1 : at;
        value->is_in_string = true;
    }
    return at != NULL;
}

/* The open containers, each as its bracket and an object's latest key. A string with JSON in it counts as
 * one. */
typedef struct {
    ps_buffer *text;
    ps_slice string;
    size_t starts[PS_MAX_NESTING + 1];
    size_t depth;
} path;

/* The last byte of the key that starts at `at`. NULL for one inside a string whose escapes are not all inert.
 */
static const char *key_end(const char *at) {
    if (*at == '\\') {
        const char *end = ps_json_quote_bytes(at) ? at + 2 + strcspn(at + 2, "\\") : NULL;
        while (end && ps_json_escape_is_inert(end))
            end += 2 + strcspn(end + 2, "\\");
        return end && ps_json_quote_bytes(end) ? end + ps_json_quote_bytes(end) - 1 : NULL;
    }
    for (at++; *at != '"';)
        at += *at == '\\' ? 2 : 1;
    return at;
}

/* `structure` lies between two values of a valid row, so each string in it is a key, or the name of a list's
 * entry. False at an escape that is not understood. */
static bool follow_structure(path *open, ps_slice structure) {
    const ps_slice string = open->string;
    for (const char *at = structure.data, *end = at + structure.size; at < end; at++) {
        if (*at == '{' || *at == '[' || at == string.data) {
            PS_ASSERT(open->depth < PS_COUNT(open->starts));
            open->starts[open->depth++] = open->text->size;
            ps_buffer_add_char(open->text, *at);
        } else if (*at == '}' || *at == ']' || (string.data && at == string.data + string.size - 1)) {
            PS_ASSERT(open->depth > 0);
            open->text->size = open->starts[--open->depth];
        } else if (*at == '\\' && strchr("nrt", at[1])) {
            at++;
        } else if (*at == '"' || *at == '\\') {
            const char *key = at;
            if (!(at = key_end(key)))
                return false;
            PS_ASSERT(open->depth > 0);
            open->text->size = open->starts[open->depth - 1] + 1;
            ps_buffer_add(open->text, key, (size_t)(at + 1 - key));
        }
    }
    return true;
}

/* The key that is a value stands in the path as one that no literal has. */
static void follow_any_key(path *open) {
    open->text->size = open->starts[open->depth - 1] + 1;
    ps_buffer_add_char(open->text, '*');
}

static ps_slice name_of(const path *open, bool without_last_key) {
    return without_last_key && open->depth > 0
               ? (ps_slice){open->text->data, open->starts[open->depth - 1] + 1}
               : ps_buffer_slice(open->text);
}

/* A new state is ranked just after the one that it was reached from. */
static ps_state *state_named(ps_json_automaton *automaton, ps_slice name, const ps_state *from) {
    const size_t count = automaton->state_names.count,
                 number = ps_string_set_add(&automaton->state_names, name);
    if (number == count) {
        const uint32_t rank = from ? from->rank + 1 : 0;
        for (size_t i = 0; i < count; i++)
            automaton->states[i].rank += automaton->states[i].rank >= rank;
        automaton->states[number] = (ps_state){.rank = rank};
    }
    return &automaton->states[number];
}

/* A step to any key would also take the rows of steps that spell their key out, and lead them to states that
 * have not learnt the rest. */
static ps_step **place_for(ps_state *state, ps_slice literal, bool is_key) {
    ps_step **link = &state->steps;
    while (*link && ((*link)->form != PS_FORM_KEY || (is_key && (*link)->size > literal.size)))
        link = &(*link)->other;
    return link;
}

/* Finds the step among a state's, or adds it. NULL if there is no room. */
static ps_step *step_for(ps_json_automaton *automaton, ps_state *state, ps_slice literal,
                         const ps_json_value *value) {
    size_t tried = 0;
    for (ps_step *step = state->steps; step; step = step->other) {
        if (step->kind == value->kind && ps_slice_equal((ps_slice){step->literal, step->size}, literal))
            return step;
        if (++tried == MOST_ALTERNATIVES) {
            automaton->misses_to_wait = MISSES_AFTER_TOO_MANY_KEYS;
            return NULL;
        }
    }
    if (literal.size > UINT16_MAX)
        return NULL;
    if (automaton->step_count == MOST_STEPS || literal.size > LITERAL_BYTES - automaton->literal_bytes) {
        automaton->misses_while_full = 1;
        return NULL;
    }
    size_t head_size = PS_MIN(literal.size, PS_STEP_HEAD_BYTES);
    ps_step **link = place_for(state, literal, value->is_key), *other = *link;
    *link = &automaton->steps[automaton->step_count++];
    **link = (ps_step){
        .head_mask = (uint32_t)((UINT64_C(1) << head_size) - 1),
        .size = (uint16_t)literal.size,
        .kind = (uint8_t)value->kind,
        .field = (uint8_t)value->field,
        .form = value->is_key ? PS_FORM_KEY : PS_FORM_END,
        .from = state,
        .other = other,
        .path = value->path,
        .is_never_null = value->is_never_null,
        .is_in_string = value->is_in_string,
        .literal = memcpy(automaton->literals + automaton->literal_bytes, literal.data, literal.size)};
    memcpy((*link)->head, literal.data, head_size);
    automaton->literal_bytes += literal.size;
    automaton->wants_inner_strings |=
        value->is_in_string && value->kind == PS_VALUE_STRING && value->field != PS_WHOLE_ROW;
    return *link;
}

/* A long string is quicker to search for its first escape. In a cell, a field's escaped quote must not be
 * passed over. */
static bool gains_by_escaped_form(const ps_json_automaton *automaton, const ps_step *step, ps_slice value) {
    enum { LONGEST_BYTES = 120 };
    return value.size <= LONGEST_BYTES && memchr(value.data, '\\', value.size) &&
           (!automaton->after_cell || step->field == PS_WHOLE_ROW);
}

static ps_json_form form_with(const ps_step *step, ps_slice value) {
    if (step->form == PS_FORM_KEY)
        return PS_FORM_KEY;
    if (step->kind != PS_VALUE_BARE)
        return step->kind == PS_VALUE_END        ? PS_FORM_END
               : step->is_in_string              ? PS_FORM_INNER_STRING
               : step->escaped * 8 > step->taken ? PS_FORM_ESCAPED_STRING
                                                 : PS_FORM_STRING;
    if (value.data[0] > '9')
        return step->is_never_null ? PS_FORM_INTEGER : PS_FORM_WORD;
    return step->form == PS_FORM_DECIMAL || value.data[0] == '-' || memchr(value.data, '.', value.size)
               ? PS_FORM_DECIMAL
               : PS_FORM_INTEGER;
}

static void count_value(ps_step *step, ps_slice value) {
    step->taken++;
    if (step->alike == 0) {
        step->sample_size = (uint32_t)value.size;
        memcpy(step->sample, value.data, PS_MIN(value.size, PS_STEP_SAMPLE_BYTES));
    }
    step->alike += value.size == step->sample_size && value.size <= PS_STEP_SAMPLE_BYTES &&
                   ps_template_value_is_like(value, step->sample, step->kind == PS_VALUE_STRING);
}

/* The literal as it stands in the text. The last one ends in a terminator, whose place the cell's end takes.
 */
static ps_slice as_written(ps_json_automaton *automaton, ps_slice literal, bool is_first, bool is_last) {
    ps_buffer *out = &automaton->quoted;
    if (!automaton->after_cell)
        return literal;
    ps_buffer_clear(out);
    ps_buffer_add_text(out, is_first ? "\"" : "");
    for (size_t i = 0; i + is_last < literal.size; i++)
        ps_buffer_add(out, literal.data[i] == '"' ? "\"\"" : literal.data + i,
                      literal.data[i] == '"' ? 2 : 1);
    if (is_last)
        ps_buffer_printf(out, "\"%c", automaton->after_cell);
    return ps_buffer_slice(out);
}

void ps_json_automaton_learn(ps_json_automaton *automaton, ps_slice row) {
    if (automaton->value_count == MOST_VALUES)
        return;
    const char *at = row.data, *end = row.data + row.size + 1;
    ps_json_automaton_note(automaton, (ps_json_value){end, end, PS_VALUE_END, .field = PS_FIELDS});
    /* A state's name is these words, and then the path. */
    enum { SPELLINGS, ENTRY, QUOTE, KEY, WORDS };
    path open = {&automaton->path, automaton->string, .depth = 0};
    ps_buffer_clear(open.text);
    ps_buffer_add(open.text, (uint64_t[WORDS]){0}, sizeof(uint64_t[WORDS]));
    ps_state *state = state_named(automaton, ps_buffer_slice(open.text), NULL);
    for (size_t i = 0, closer = 0; i < automaton->value_count; i++) {
        const ps_json_value *value = &automaton->values[i];
        const size_t quote = value->kind == PS_VALUE_STRING;
        const bool is_escaped = quote && value->is_in_string;
        const char *opener = is_escaped ? escape_before(value->start) : value->start;
        if (!follow_structure(&open, (ps_slice){at + closer, (size_t)(opener - at) - closer}))
            return;
        if (value->is_key)
            follow_any_key(&open);
        closer = is_escaped ? ps_json_quote_bytes(value->end - 1) : quote;
        memcpy(open.text->data,
               (uint64_t[WORDS]){[SPELLINGS] = value->spellings,
                                 [ENTRY] = value->entry,
                                 [QUOTE] = quote,
                                 [KEY] = value->is_key},
               sizeof(uint64_t[WORDS]));
        const ps_slice literal = as_written(automaton, (ps_slice){at, (size_t)(value->start - at) + quote},
                                            i == 0, value->kind == PS_VALUE_END);
        ps_step *step =
            open.text->size <= MOST_PATH_BYTES ? step_for(automaton, state, literal, value) : NULL;
        if (!step)
            return;
        if (!step->to && value->kind != PS_VALUE_END)
            step->to = state_named(automaton, name_of(&open, automaton->is_scattered), state);
        at = value->end - quote;
        const ps_slice text = {value->start + quote, (size_t)(at - value->start) - quote};
        step->escaped += gains_by_escaped_form(automaton, step, text);
        step->form = (uint8_t)form_with(step, text);
        /* A leap would not check a key. In a cell or a string, an escape is not what it takes it for. */
        if (value->is_key || (automaton->after_cell && memchr(text.data, '"', text.size)) ||
            (value->is_in_string && memchr(text.data, '\\', text.size)))
            step->taken++;
        else
            count_value(step, text);
        state = step->to;
    }
}
