/* Matches JSON rows against the automaton of earlier ones. Up to 64 rows go through each step together, so
 * that none waits for the end of its last value, and no branch depends on which keys a row has.
 *
 * A row ends in a control byte, which is in no valid value, and in no literal but as its last byte. So
 * nothing here can run past it. */

typedef struct {
    const char *text;
    ps_lookahead *ahead;
    ps_span (*spans)[PS_ROW_SPANS];
    uint32_t *places; /* How far each row has come. */
    bool in_cells;
    ps_text_cells *cells;
} row_group;

#define FOR_EACH_ROW(row, rows)                                                                \
    for (uint64_t left = (rows), row; left && ((row) = (uint64_t)__builtin_ctzll(left), true); \
         left &= left - 1)

/* Most steps are taken by all rows, and counting them is cheaper than finding their bits. */
#define CALL_FOR_ROWS(rows, function, ...)                                           \
    do {                                                                             \
        if ((rows) == UINT64_MAX) {                                                  \
            _Pragma("GCC unroll 4") for (size_t row = 0; row < PS_MATCH_ROWS; row++) \
                function(__VA_ARGS__, row);                                          \
        } else {                                                                     \
            FOR_EACH_ROW (row, rows)                                                 \
                function(__VA_ARGS__, row);                                          \
        }                                                                            \
    } while (0)

PS_HOT void test_head(row_group group, literal_head head, uint64_t *found, size_t row) {
    *found |= (uint64_t)has_head(group.text + group.places[row], head) << row;
}

APART uint64_t rows_with_literal(const row_group *shared, const ps_step *step, uint64_t rows) {
    row_group group = *shared;
    for (size_t done = 0; rows && done < step->size;
         done += PS_STEP_HEAD_BYTES, group.text += PS_STEP_HEAD_BYTES) {
        const literal_head head = load_head(step->literal + done, (uint32_t)low_mask(step->size - done));
        uint64_t found = 0;
        CALL_FOR_ROWS(rows, test_head, group, head, &found);
        rows = found;
    }
    return rows;
}

PS_HOT ps_span span_of(uint32_t start, uint32_t end, uint32_t quote) {
    return (ps_span){start - 1 - quote, end + quote};
}

/* One step for many rows. */
typedef struct {
    literal_head head;
    const char *values;
    uint32_t literal_size;
    size_t field;
    ps_lookahead ahead;
    uint64_t unusual;
    bool has_literal; /* It is known already. */
    bool is_wanted;
    ps_json_form form;
} stepping;

PS_HOT void take_value(row_group group, stepping *step, size_t row) {
    const uint32_t place = group.places[row];
    size_t size;
    ps_look_ahead(&step->ahead);
    if (!PS_LIKELY((step->has_literal || has_head(group.text + place, step->head)) &&
                   measure_value(step->values + place, step->form, false, group.in_cells, &size))) {
        step->unusual |= UINT64_C(1) << row;
        return;
    }
    const uint32_t start = place + step->literal_size, end = start + (uint32_t)size;
    group.places[row] = end;
    if (step->is_wanted)
        group.spans[row][step->field] = span_of(start, end, ps_json_is_string(step->form));
}

PS_HOT uint64_t take_values(row_group group, const ps_step *step, uint64_t rows, bool has_literal,
                            ps_json_form form) {
    stepping own = {load_head(step->head, step->head_mask),
                    group.text + step->size,
                    step->size,
                    step->field,
                    *group.ahead,
                    0,
                    has_literal,
                    step->field != PS_WHOLE_ROW,
                    form};
    CALL_FOR_ROWS(rows, take_value, group, &own);
    *group.ahead = own.ahead;
    return own.unusual;
}

/* Returns the rows that lack the literal, or whose values are unusual. */
APART uint64_t take_usual_values(const row_group *shared, const ps_step *step, uint64_t rows,
                                 bool has_literal) {
    const row_group group = *shared;
    if (step->form == PS_FORM_STRING)
        return has_literal ? take_values(group, step, rows, true, PS_FORM_STRING)
                           : take_values(group, step, rows, false, PS_FORM_STRING);
    if (step->form == PS_FORM_INTEGER)
        return has_literal ? take_values(group, step, rows, true, PS_FORM_INTEGER)
                           : take_values(group, step, rows, false, PS_FORM_INTEGER);
    if (step->form == PS_FORM_ESCAPED_STRING)
        return take_values(group, step, rows, has_literal, PS_FORM_ESCAPED_STRING);
    return step->form == PS_FORM_DECIMAL ? take_values(group, step, rows, has_literal, PS_FORM_DECIMAL)
           : step->form == PS_FORM_WORD  ? take_values(group, step, rows, has_literal, PS_FORM_WORD)
                                         : take_values(group, step, rows, has_literal, PS_FORM_INNER_STRING);
}

PS_HOT bool starts_like(row_group group, const ps_step *step, size_t row) {
    return !(differences(group.text + group.places[row], step->head) & step->head_mask);
}

/* A key or a field is unescaped once when it is read, which is not enough for these. */
PS_HOT bool is_escaped_twice(row_group group, const ps_step *step, ps_slice text) {
    return group.in_cells ? memchr(text.data, '"', text.size) != NULL
                          : step->is_in_string && memchr(text.data, '\\', text.size) &&
                                memmem(text.data, text.size, "\\\\", 2);
}

static bool take_unusual(row_group group, const ps_step *step, size_t row) {
    const uint32_t quote = step->kind == PS_VALUE_STRING, start = group.places[row] + step->size;
    if (!starts_like(group, step, row) || (step->is_never_null && !quote && group.text[start] == 'n'))
        return false;
    const bool is_key = step->form == PS_FORM_KEY, is_wanted = step->field != PS_WHOLE_ROW,
               is_read = is_key || is_wanted;
    const char *value = group.text + start;
    const char *end = !quote               ? ps_json_bare_end(value)
                      : step->is_in_string ? find_inner_string_end(value)
                                           : find_string_end(value, group.in_cells && !is_read);
    if (!end || (is_read && is_escaped_twice(group, step, (ps_slice){value, (size_t)(end - value)})))
        return false;
    if (is_key && !ps_key_is_idle(&group.cells->keys, group.cells->consumer, &step->path,
                                  (ps_slice){value - 1, (size_t)(end - value) + 2}))
        return false;
    group.places[row] = (uint32_t)(end - group.text);
    if (is_wanted)
        group.spans[row][step->field] = span_of(start, group.places[row], quote);
    return true;
}

/* One leap for many rows. */
typedef struct {
    const ps_leap *leap;
    size_t blocks;
    uint32_t size;
    bool has_fields;
    ps_lookahead ahead;
    uint64_t failed;
} leaping;

PS_HOT void leap_row(row_group group, leaping *own, size_t row) {
    const uint32_t place = group.places[row];
    leap_faults faults = {0};
    if (own->blocks > 1)
        ps_look_ahead(&own->ahead);
#pragma GCC unroll 4
    for (size_t i = 0; i < own->blocks; i++)
        faults = note_leap_faults(faults, group.text + place, own->leap, 64 * i);
    if (!PS_LIKELY(!any_leap_fault(faults))) {
        own->failed |= UINT64_C(1) << row;
        return;
    }
    group.places[row] = place + own->size;
    if (own->has_fields) {
        uint32_t *edges = (uint32_t *)(void *)group.spans[row];
#pragma omp simd
        for (size_t i = 0; i < 2 * PS_ROW_SPANS; i++)
            edges[i] ^= (edges[i] ^ (place + own->leap->edges[i])) & own->leap->found[i];
    }
}

PS_HOT uint64_t leap_blocks(row_group group, const ps_leap *leap, uint64_t rows, size_t blocks) {
    leaping own = {leap, blocks, (uint32_t)leap->size, leap->has_fields, *group.ahead, 0};
    CALL_FOR_ROWS(rows, leap_row, group, &own);
    *group.ahead = own.ahead;
    return rows & ~own.failed;
}

/* Returns the rows that it moved on. */
APART uint64_t take_leap(const row_group *shared, const ps_leap *leap, uint64_t rows) {
    const row_group group = *shared;
    return leap->size < 64    ? leap_blocks(group, leap, rows, 1)
           : leap->size < 128 ? leap_blocks(group, leap, rows, 2)
           : leap->size < 192 ? leap_blocks(group, leap, rows, 3)
                              : leap_blocks(group, leap, rows, 4);
}

/* The states at which rows wait. */
typedef struct {
    ps_state *states[PS_MATCH_ROWS];
    size_t count;
    uint64_t ended;
} agenda;

static void send_rows(agenda *open, ps_state *to, uint64_t rows) {
    if (!to) {
        open->ended |= rows;
        return;
    }
    if (rows && !to->waiting)
        open->states[open->count++] = to;
    to->waiting |= rows;
}

/* The earliest, so that rows which went apart can meet again. */
static ps_state *next_state(agenda *open) {
    size_t best = 0;
    for (size_t i = 1; i < open->count; i++)
        best = open->states[i]->rank < open->states[best]->rank ? i : best;
    ps_state *state = open->states[best];
    open->states[best] = open->states[--open->count];
    return state;
}

/* Returns the rows that it moved on. */
static uint64_t take_step(const row_group *group, agenda *open, const ps_step *step, uint64_t rows) {
    /* Where many rows go another way, they are sorted out first, without a branch. */
    const bool sorted = step->other && !step->is_likely;
    if (sorted)
        rows = rows_with_literal(group, step, rows);
    const uint64_t leapt = step->leap && rows ? take_leap(group, step->leap, rows) : 0;
    if (leapt)
        send_rows(open, step->leap->to, leapt);
    rows &= ~leapt;
    const bool has_literal = sorted || step->size > PS_STEP_HEAD_BYTES || step->kind == PS_VALUE_END;
    if (has_literal && !sorted)
        rows = rows_with_literal(group, step, rows);
    if (rows && step->kind != PS_VALUE_END) {
        FOR_EACH_ROW (row,
                      step->form == PS_FORM_KEY ? rows : take_usual_values(group, step, rows, has_literal))
            rows ^= (uint64_t)!take_unusual(*group, step, row) << row;
    }
    send_rows(open, step->to, rows);
    return leapt | rows;
}

static uint64_t match_together(const row_group *group, ps_json_automaton *automaton, uint64_t rows) {
    agenda open;
    open.count = open.ended = 0;
    send_rows(&open, automaton->states, rows);
    while (open.count > 0) {
        ps_state *state = next_state(&open);
        uint64_t left = state->waiting;
        state->waiting = 0;
        for (const ps_step *step = state->steps; step && left; step = step->other)
            left &= ~take_step(group, &open, step, left);
    }
    return open.ended;
}

#include "ingest/kernel/scattered.inc"

static uint64_t match_automaton(ps_text_cells *cells, ps_json_automaton *automaton, size_t first,
                                uint64_t rows) {
    uint32_t places[PS_MATCH_ROWS];
    const row_group group = {
        cells->text, cells->ahead, cells->spans + first, places, automaton->after_cell != 0, cells};
    if (automaton->step_count == 0)
        return 0;
    FOR_EACH_ROW (row, rows)
        places[row] = group.spans[row][automaton->is_inner ? PS_INNER_JSON : PS_WHOLE_ROW].before + 1;
    return (automaton->is_scattered ? match_scattered : match_together)(&group, automaton, rows);
}
