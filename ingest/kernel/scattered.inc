/* Matches JSON rows that each go their own way through the automaton. A hash of its next key tells a row
 * which step to try, and the rows take turns, so that no branch depends on the key and no row waits for its
 * own. */

/* Any hash would do, since the step's literal decides. */
PS_HOT size_t guess_place(const ps_state *state, const char *at) {
    static const char colons[] = "::::::::::::::::::::::::::::::::";
    const size_t size = lowest_bit(~differences(at, colons) | 1U << 31);
    const uint64_t front = lowest_bits(load_word(at), 8 * size),
                   back = lowest_bits(load_word(at + unforeseeable(PS_MAX(size, 8)) - 8), 8 * size);
    return ((front + (uintptr_t)state) * 0x9E3779B97F4A7C15U + back * 0xC2B2AE3D27D4EB4FU) >>
           (64 - PS_GUESS_BITS);
}

typedef struct {
    uint8_t rows[PS_MATCH_ROWS];
    size_t count;
} row_list;

/* What is known of each row in one turn. Each pass over them is short, so that many rows are under way at
 * once. */
typedef struct {
    const ps_state *states[PS_MATCH_ROWS];
    const ps_step *steps[PS_MATCH_ROWS];
    row_list open;
    row_list strings;
    row_list bares;
    uint64_t unusual;
} turn;

PS_HOT void guess_steps(row_group group, const ps_json_automaton *automaton, turn *own) {
    const ps_step *steps = automaton->steps;
    const uint16_t *guesses = automaton->guesses;
    ps_lookahead ahead = *group.ahead;
    for (size_t i = 0, count = own->open.count; i < count; i++) {
        const size_t row = own->open.rows[i];
        own->steps[row] = &steps[guesses[guess_place(own->states[row], group.text + group.places[row])]];
        ps_look_ahead(&ahead);
    }
    *group.ahead = ahead;
}

/* Sorts the rows by the kind of their values. One that ends here is in no list. */
PS_HOT void check_guesses(row_group group, turn *own) {
    size_t strings = 0, bares = 0;
    for (size_t i = 0, count = own->open.count; i < count; i++) {
        const uint8_t row = own->open.rows[i];
        const ps_step *step = own->steps[row];
        if (!PS_LIKELY(step->from == own->states[row] && step->size <= PS_STEP_HEAD_BYTES &&
                       !(differences(group.text + group.places[row], step->head) & step->head_mask))) {
            own->unusual |= UINT64_C(1) << row;
            continue;
        }
        own->strings.rows[strings] = own->bares.rows[bares] = row;
        strings += step->kind == PS_VALUE_STRING;
        bares += step->kind == PS_VALUE_BARE;
    }
    own->strings.count = strings;
    own->bares.count = bares;
    own->open.count = 0;
}

/* Short and long strings come mixed, so this does not branch on the size. */
PS_HOT bool measure_any_string(const char *at, bool is_in_string, size_t *size) {
    *size = lowest_bit(string_stops(at) | (uint64_t)string_stops(at + 32) << 32 | UINT64_C(1) << 63);
    return closes_string(at + *size, is_in_string);
}

/* A value that nobody wants overwrites the span of the whole row. */
PS_HOT void take_listed(row_group group, turn *own, const row_list *list, uint32_t quote) {
    size_t open = own->open.count, size;
    for (size_t i = 0, count = list->count; i < count; i++) {
        const uint8_t row = list->rows[i];
        const ps_step *step = own->steps[row];
        const uint32_t start = group.places[row] + step->size;
        if (!PS_LIKELY(quote ? measure_any_string(group.text + start, step->is_in_string, &size)
                             : measure_integer(group.text + start, &size))) {
            own->unusual |= UINT64_C(1) << row;
            continue;
        }
        const uint32_t end = start + (uint32_t)size;
        group.spans[row][step->field] = (ps_span){start - 1 - quote, end + quote};
        group.places[row] = end;
        own->states[row] = step->to;
        own->open.rows[open++] = row;
    }
    own->open.count = open;
}

static bool take_alone(const row_group *group, const ps_step *step, size_t row) {
    return rows_with_literal(group, step, UINT64_C(1) << row) &&
           (step->kind == PS_VALUE_END || take_unusual(*group, step, row));
}

/* False if the row can take none of its state's steps. */
APART bool search_step(const row_group *group, ps_json_automaton *automaton, turn *own, size_t row) {
    const ps_state *state = own->states[row];
    const ps_step *step = own->steps[row];
    uint16_t *guess = &automaton->guesses[guess_place(state, group->text + group->places[row])];
    if (step->from != state || !take_alone(group, step, row))
        for (step = state->steps; step && !take_alone(group, step, row);)
            step = step->other;
    if (!step)
        return false;
    *guess = (uint16_t)(step - automaton->steps);
    own->states[row] = step->to;
    if (step->to)
        own->open.rows[own->open.count++] = (uint8_t)row;
    return true;
}

APART uint64_t match_scattered(const row_group *shared, ps_json_automaton *automaton, uint64_t rows) {
    const row_group group = *shared;
    ps_span whole_rows[PS_MATCH_ROWS];
    uint64_t failed = 0;
    turn own;
    own.open.count = 0;
    FOR_EACH_ROW (row, rows) {
        whole_rows[row] = group.spans[row][PS_WHOLE_ROW];
        __builtin_prefetch(group.text + group.places[row] + 64);
        __builtin_prefetch(group.text + group.places[row] + 128);
        own.states[row] = automaton->states;
        own.open.rows[own.open.count++] = (uint8_t)row;
    }
    while (own.open.count > 0) {
        own.unusual = 0;
        guess_steps(group, automaton, &own);
        check_guesses(group, &own);
        take_listed(group, &own, &own.strings, 1);
        take_listed(group, &own, &own.bares, 0);
        FOR_EACH_ROW (row, own.unusual)
            failed |= (uint64_t)!search_step(shared, automaton, &own, row) << row;
    }
    FOR_EACH_ROW (row, rows)
        group.spans[row][PS_WHOLE_ROW] = whole_rows[row];
    return rows & ~failed;
}
