#include "ingest/text/json/leap.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

/* A sample costs as much as matching some thousand rows. */
enum { MOST_LEAPS = 256, FIRST_SAMPLE_ROW = 1 << 10, MOST_ROWS_BETWEEN_SAMPLES = 1 << 18 };

void ps_leaps_reset(ps_leaps *leaps) {
    leaps->rows = leaps->last_sample_row = 0;
    leaps->next_sample_row = FIRST_SAMPLE_ROW;
    leaps->has_lacked_room = false;
}

void ps_leaps_free(ps_leaps *leaps) {
    free(leaps->items);
}

bool ps_leaps_want_sample(ps_leaps *leaps, ps_json_automaton *automaton, size_t rows) {
    leaps->rows += rows;
    const bool lacks_room =
        automaton->census.stage == PS_CENSUS_NONE &&
        automaton->unlearnt_rows > PS_MAX(leaps->rows - leaps->last_sample_row, FIRST_SAMPLE_ROW) / 8;
    if ((leaps->rows < leaps->next_sample_row && !lacks_room) || rows < PS_LEAP_SAMPLE_ROWS)
        return false;
    leaps->next_sample_row = leaps->rows + PS_MIN(8 * leaps->rows, MOST_ROWS_BETWEEN_SAMPLES);
    if (lacks_room)
        ps_census_start(&automaton->census);
    automaton->unlearnt_rows = 0;
    leaps->last_sample_row = leaps->rows;
    /* A full one would learn nothing from the sample. */
    if (automaton->misses_while_full > 0)
        ps_json_automaton_clear(automaton);
    for (size_t i = 0; i < automaton->step_count; i++)
        automaton->steps[i].taken = automaton->steps[i].alike = automaton->steps[i].escaped = 0;
    return true;
}

static void put_likeliest_first(ps_state *state) {
    ps_step **best = &state->steps;
    for (ps_step **link = best; *link && (*link)->form != PS_FORM_KEY; link = &(*link)->other)
        best = (*link)->taken > (*best)->taken ? link : best;
    ps_step *moved = *best;
    if (!moved)
        return;
    *best = moved->other;
    moved->other = state->steps;
    state->steps = moved;
}

static bool is_nearly_all(uint32_t some, uint32_t rows) {
    return rows >= PS_LEAP_SAMPLE_ROWS / 8 && some >= rows - rows / 16;
}

static void find_likely_steps(ps_state *state) {
    uint32_t rows = 0;
    for (const ps_step *step = state->steps; step; step = step->other)
        rows += step->taken;
    for (ps_step *step = state->steps; step; step = step->other) {
        step->is_likely = is_nearly_all(step->taken, rows);
        rows -= step->taken;
    }
}

static void add_step(ps_leap *leap, const ps_step *step) {
    const bool is_string = step->kind == PS_VALUE_STRING;
    const size_t start = leap->size + step->size, end = start + step->sample_size;
    ps_template_add_literal(&leap->ranges, leap->size, (ps_slice){step->literal, step->size});
    ps_template_add_value(&leap->ranges, start, (ps_slice){step->sample, step->sample_size}, is_string);
    if (step->to)
        ps_template_add_literal(&leap->ranges, end,
                                ps_slice_of(!is_string           ? ","
                                            : step->is_in_string ? "\\"
                                                                 : "\""));
    if (step->field < PS_FIELDS) {
        const size_t before = (size_t)2 * step->field, after = before + 1;
        leap->has_fields = true;
        leap->found[before] = leap->found[after] = UINT32_MAX;
        leap->edges[before] = (uint32_t)(start - 1 - is_string);
        leap->edges[after] = (uint32_t)(end + is_string);
    }
    leap->size = end;
    leap->to = step->to;
}

static bool can_add(const ps_leap *leap, const ps_step *step) {
    return is_nearly_all(step->alike, step->taken) &&
           leap->size + step->size + step->sample_size < PS_TEMPLATE_BYTES;
}

/* False if the first step's values vary. */
static bool plan_leap(ps_leap *leap, const ps_step *first) {
    *leap = (ps_leap){0};
    if (!can_add(leap, first))
        return false;
    ps_template_start(&leap->ranges);
    add_step(leap, first);
    while (leap->to && leap->to->steps && leap->to->steps->is_likely && can_add(leap, leap->to->steps))
        add_step(leap, leap->to->steps);
    memset(leap->barred, UINT8_MAX, sizeof leap->barred);
    for (size_t at = 0; at < leap->size; at++)
        if (leap->ranges.spread[at] && ps_template_admits(&leap->ranges, at, '\\'))
            leap->barred[at] = '\\';
    return true;
}

static bool is_scattered(const ps_json_automaton *automaton) {
    /* Below this, a step costs more for a group than for its rows one by one. */
    enum { FEWEST_ROWS_TOGETHER = 8 };
    size_t steps = 0, rows = 0;
    for (size_t i = 0; i < automaton->step_count; i++) {
        steps += automaton->steps[i].taken > 0;
        rows += automaton->steps[i].taken;
    }
    return rows < FEWEST_ROWS_TOGETHER * steps;
}

/* After a sample. Where the automaton had no room for many rows, it first forgets the last key, and then
 * takes rare keys for values. */
static void choose_kind(ps_leaps *leaps, ps_json_automaton *automaton) {
    const bool lacked_room = automaton->census.stage == PS_CENSUS_RUNNING,
               keys_are_data = lacked_room && (automaton->is_scattered || leaps->has_lacked_room),
               scattered = lacked_room ? !keys_are_data : is_scattered(automaton);
    /* Each kind has other states. */
    if (keys_are_data || scattered != automaton->is_scattered)
        ps_json_automaton_clear(automaton);
    automaton->is_scattered = scattered;
    if (lacked_room) {
        automaton->census.stage = keys_are_data ? PS_CENSUS_DONE : PS_CENSUS_NONE;
        leaps->has_lacked_room = true;
        leaps->next_sample_row = leaps->rows + FIRST_SAMPLE_ROW;
    }
}

void ps_leaps_plan(ps_leaps *leaps, ps_json_automaton *automaton) {
    if (!leaps->items)
        leaps->items = ps_alloc_lines(MOST_LEAPS, sizeof *leaps->items);
    choose_kind(leaps, automaton);
    for (size_t i = 0; i < automaton->state_names.count; i++) {
        put_likeliest_first(&automaton->states[i]);
        find_likely_steps(&automaton->states[i]);
    }
    for (size_t i = 0, used = 0; i < automaton->step_count; i++) {
        ps_step *step = &automaton->steps[i];
        const bool planned = step->taken > 0 && used < MOST_LEAPS && plan_leap(&leaps->items[used], step);
        step->leap = planned ? &leaps->items[used++] : NULL;
    }
}
