/* An automaton for the structure of the JSON rows seen so far. An exporter writes row after row with the same
 * keys in the same order, so all that lies between two values can be compared as one literal, and only the
 * values need scanning.
 *
 * A state stands for all that bears on the rest of a row: the keys and arrays that lead to the last value,
 * and the names found so far. In a list of keys and values, an entry's key belongs to the literal. Each step
 * from it was taken by a valid row, so any walk from the first state to an end is valid JSON. Rows that
 * differ in an optional key, or in an array's length, meet again in one state.
 *
 * Where keys are data, such as the names of items or of feature flags, there are too many for literals. A
 * rare key that is idle, which means that it bears on no field, is then a value of its own. */
#ifndef PS_INGEST_TEXT_JSON_AUTOMATON_H
#define PS_INGEST_TEXT_JSON_AUTOMATON_H

#include "base/string_set.h"
#include "ingest/rows/batch.h"
#include "ingest/rows/names.h"
#include "ingest/text/json/key_census.h"

typedef enum { PS_VALUE_STRING, PS_VALUE_BARE, PS_VALUE_END } ps_json_value_kind;

/* What a step's values mostly look like, so that the kernel knows which quick way to try. */
typedef enum {
    PS_FORM_STRING,
    PS_FORM_ESCAPED_STRING, /* Often with escapes. */
    PS_FORM_INNER_STRING,   /* In JSON inside a string. */
    PS_FORM_INTEGER,        /* Without a sign. */
    PS_FORM_DECIMAL,        /* Any number without an exponent. */
    PS_FORM_WORD,           /* true, false or null. */
    PS_FORM_END,
    PS_FORM_KEY /* Any idle one. It has no quick way. */
} ps_json_form;

static inline bool ps_json_is_string(ps_json_form form) {
    return form <= PS_FORM_INNER_STRING;
}

enum { PS_STEP_HEAD_BYTES = 32, PS_STEP_SAMPLE_BYTES = 64, PS_GUESS_BITS = 16 };

/* A literal, then a value. A string's quotes belong to the literals around it, and a row's terminator to its
 * last literal. */
typedef struct ps_step {
    char head[PS_STEP_HEAD_BYTES]; /* The literal's start. */
    uint32_t head_mask;            /* One bit for each byte of `head` that counts. */
    uint16_t size;
    uint8_t form;
    uint8_t field; /* PS_WHOLE_ROW for a value that nobody wants. */
    const struct ps_state *from;
    struct ps_state *to; /* NULL at the end. */
    const char *literal;
    const struct ps_leap *leap; /* To try first, or NULL. */
    uint8_t kind;
    bool is_never_null;
    bool is_in_string;
    bool is_likely;        /* Nearly all rows that come to it take it. */
    struct ps_step *other; /* To try if this one fails. */

    /* Of the rows that were learnt since the counts were cleared: how many took it, and how many of those had
     * a value like the first one's, or a short one with an escape. */
    uint32_t taken;
    uint32_t alike;
    uint32_t escaped;
    uint32_t sample_size;
    char sample[PS_STEP_SAMPLE_BYTES];

    ps_path path; /* For a key: that of its object or list. */
} ps_step;

typedef struct ps_state {
    ps_step *steps;   /* Those to any key come last, and the longest of them first. */
    uint64_t waiting; /* For the kernel: one bit for each row that has come this far. */
    uint32_t rank;    /* Rows mostly go from lower to higher ones. */
} ps_state;

typedef struct {
    const char *start; /* With a string's quotes. */
    const char *end;
    ps_json_value_kind kind;
    unsigned field;
    uint64_t
        spellings;  /* Of the names that the row's keys have completed so far, whether or not they count. */
    uint64_t entry; /* Of those that the entry around it completes, in a list of keys and values. */
    bool is_never_null; /* For a bare value: a null there would belong to the literal. */
    bool is_in_string;  /* It is part of JSON inside a string, where each quote is escaped. */
    bool is_key;
    ps_path path; /* As in a step. */
} ps_json_value;

/* Starts zeroed. */
typedef struct {
    ps_state *states; /* The first is where a row starts. */
    ps_string_set state_names;
    ps_step *steps;
    size_t step_count;
    char *literals;
    size_t literal_bytes;
    ps_json_value *values; /* Of the row that was last walked; none if the automaton cannot stand for it. */
    size_t value_count;
    ps_slice string; /* With its quotes, if that row has one with such values. */
    size_t misses_while_full;
    size_t misses_to_wait; /* Before a row is learnt again. */
    size_t unlearnt_rows;  /* Walked since the last sample, while it had no room for them. */
    ps_key_census census;
    ps_buffer path;

    /* A field has been a string in JSON inside a string. Its span has one byte of an escape in place of each
     * quote, and the last is a backslash. A restart keeps this, since it may come between matching a batch
     * and decoding it. */
    bool wants_inner_strings;
    /* Few rows share a way, as where keys come in any order. The last key then says nothing of the next, so
     * states leave it out: with it, the steps would grow as the square of the keys. */
    bool is_scattered;
    uint16_t
        *guesses; /* For the kernel: by a hash of a state and a key, the number of the step last taken. */

    bool is_inner;   /* Its rows are the spans PS_INNER_JSON. */
    char after_cell; /* Unless 0, they are quoted CSV cells, and this byte follows the one that is being
                        learnt. */
    ps_buffer quoted;
} ps_json_automaton;

/* Before a row is walked. False unless it is to be learnt. */
bool ps_json_automaton_begin(ps_json_automaton *automaton);
void ps_json_automaton_note(ps_json_automaton *automaton, ps_json_value value);
/* The values from number `first` on were found in `text`, which is what `string` stands for. False if the
 * automaton cannot stand for that. */
bool ps_json_automaton_note_string(ps_json_automaton *automaton, size_t first, ps_slice string,
                                   const char *text);
/* Once the row has proved valid. Its terminator follows it. */
void ps_json_automaton_learn(ps_json_automaton *automaton, ps_slice row);
void ps_json_automaton_clear(ps_json_automaton *automaton);
void ps_json_automaton_free(ps_json_automaton *automaton);

#endif
