/* Matches JSON rows that each go their own way through the automaton. A hash of its next key tells a row
 * which step to try, and the rows take turns, so that no branch depends on the key and no row waits for its
 * own. */

/* Any hash would do, since the step's literal decides. */
PS_HOT size_t guess_place(const ps_state *state, const char *at) {
    static const char colons[] = "::::::::::::::::::::::::::::::::";
    const size_t size = lowest_bit(~differences(at, colons) | 1U << 31);
    const uint64_t factor = 0x9E3779B97F4A7C15U, front = lowest_bits(load_word(at), 8 * size),
                   back = lowest_bits(load_word(at + ps_unforeseeable(PS_MAX(size, 8)) - 8), 8 * size);
    return ((front + (uintptr_t)state) * factor + back) * factor >> (64 - PS_GUESS_BITS);
}

/* A step to any key counts as a wrong guess, so that its row is taken alone. */
enum { WRONG_GUESS = PS_FORM_KEY };

/* What is known of each row in one turn. Each pass over them is short, so that many rows are under way at
 * once. */
typedef struct {
    _Alignas(64) char forms[PS_MATCH_ROWS]; /* Of the steps, or WRONG_GUESS. */
    const ps_step *steps[PS_MATCH_ROWS];
    const ps_state *states[PS_MATCH_ROWS];
} turn;

PS_HOT uint64_t rows_of_form(const turn *own, char form) {
    return block_equals(load_block(own->forms), form);
}

PS_HOT void guess_step(row_group group, const ps_step *steps, const uint16_t *guesses, turn *own,
                       size_t row) {
    own->steps[row] = &steps[guesses[guess_place(own->states[row], group.text + group.places[row])]];
}

PS_HOT void check_guess(row_group group, turn *own, size_t row) {
    const ps_step *step = own->steps[row];
    own->forms[row] = (char)step->form;
    if (!PS_LIKELY(step->from == own->states[row] && step->size <= PS_STEP_HEAD_BYTES &&
                   starts_like(group, step, row)))
        own->forms[row] = WRONG_GUESS;
}

APART void guess_steps(const row_group *shared, const ps_json_automaton *automaton, turn *own,
                       uint64_t rows) {
    const row_group group = *shared;
    const ps_step *steps = automaton->steps;
    const uint16_t *guesses = automaton->guesses;
    CALL_FOR_ROWS(rows, guess_step, group, steps, guesses, own);
    CALL_FOR_ROWS(rows, check_guess, group, own);
}

/* Returns the rows whose values are unusual. A value that nobody wants overwrites the span of the whole row.
 */
PS_HOT uint64_t take_form(row_group group, turn *own, uint64_t rows, ps_json_form form) {
    ps_lookahead ahead = *group.ahead;
    uint64_t unusual = 0;
    FOR_EACH_ROW (row, rows & rows_of_form(own, (char)form)) {
        const ps_step *step = own->steps[row];
        const uint32_t start = group.places[row] + step->size;
        size_t size;
        ps_look_ahead(&ahead);
        if (!PS_LIKELY(measure_value(group.text + start, form, true, group.in_cells, &size))) {
            unusual |= UINT64_C(1) << row;
            continue;
        }
        const uint32_t end = start + (uint32_t)size;
        group.spans[row][step->field] = span_of(start, end, ps_json_is_string(form));
        group.places[row] = end;
        own->states[row] = step->to;
    }
    *group.ahead = ahead;
    return unusual;
}

/* Returns the rows that cannot take their guess. */
APART uint64_t take_guesses(const row_group *shared, turn *own, uint64_t rows) {
    const row_group group = *shared;
    uint64_t unusual = 0, wrong = rows & rows_of_form(own, WRONG_GUESS);
#pragma GCC unroll 8
    for (ps_json_form form = 0; form < PS_FORM_END; form++)
        unusual |= take_form(group, own, rows, form);
    FOR_EACH_ROW (row, unusual) {
        if (take_unusual(*shared, own->steps[row], row))
            own->states[row] = own->steps[row]->to;
        else
            wrong |= UINT64_C(1) << row;
    }
    return wrong;
}

PS_HOT bool take_alone(const row_group *group, const ps_step *step, size_t row) {
    return starts_like(*group, step, row) &&
           (step->size <= PS_STEP_HEAD_BYTES || rows_with_literal(group, step, UINT64_C(1) << row)) &&
           (step->kind == PS_VALUE_END || take_unusual(*group, step, row));
}

/* False if the row can take none of its state's steps. */
APART bool search_step(const row_group *group, ps_json_automaton *automaton, turn *own, size_t row) {
    const ps_state *state = own->states[row];
    const ps_step *step = own->steps[row];
    uint16_t *guess = &automaton->guesses[guess_place(state, group->text + group->places[row])];
    /* A step to any key must not be tried out of its turn. */
    if (step->from != state || step->form == PS_FORM_KEY || !take_alone(group, step, row))
        for (step = state->steps; step && !take_alone(group, step, row);)
            step = step->other;
    if (!step)
        return false;
    *guess = (uint16_t)(step - automaton->steps);
    own->states[row] = step->to;
    own->forms[row] = (char)step->form;
    return true;
}

APART uint64_t match_scattered(const row_group *shared, ps_json_automaton *automaton, uint64_t rows) {
    const row_group group = *shared;
    ps_span whole_rows[PS_MATCH_ROWS];
    uint64_t failed = 0;
    turn own;
    memset(own.forms, WRONG_GUESS, sizeof own.forms);
    FOR_EACH_ROW (row, rows) {
        whole_rows[row] = group.spans[row][PS_WHOLE_ROW];
        __builtin_prefetch(group.text + group.places[row] + 64);
        __builtin_prefetch(group.text + group.places[row] + 128);
        own.states[row] = automaton->states;
    }
    for (uint64_t open = rows; open; open &= ~(failed | rows_of_form(&own, PS_FORM_END))) {
        guess_steps(shared, automaton, &own, open);
        FOR_EACH_ROW (row, take_guesses(shared, &own, open))
            failed |= (uint64_t)!search_step(shared, automaton, &own, row) << row;
    }
    FOR_EACH_ROW (row, rows)
        group.spans[row][PS_WHOLE_ROW] = whole_rows[row];
    return rows & ~failed;
}
