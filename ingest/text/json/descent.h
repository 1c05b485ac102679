/* Goes through one row's JSON value by value. This is the definition of where its fields lie. */
#ifndef PS_INGEST_TEXT_JSON_DESCENT_H
#define PS_INGEST_TEXT_JSON_DESCENT_H

#include "ingest/text/json/hits.h"

typedef struct {
    ps_text_cells *cells;
    ps_json_automaton *automaton; /* Told of each value while the row is learnable. */
    ps_span *spans;
    const char *end;
    bool inner;     /* The text is a copy, taken out of a string or a cell. */
    bool learnable; /* So far, the row is one that the automaton can stand for. */
    bool too_deep;
    unsigned wrappers;  /* How many are open. */
    uint64_t spellings; /* These two are as in a ps_json_value. */
    uint64_t entry;
    const char *fault;
    const char *fault_at;
    ps_hits hits;
} ps_json_walk;

static inline const char *ps_walk_fail(ps_json_walk *walk, const char *at, const char *fault) {
    if (!walk->fault) {
        walk->fault = fault;
        walk->fault_at = walk->inner ? NULL : at;
    }
    return NULL;
}

static inline const char *ps_walk_fail_syntax(ps_json_walk *walk, const char *at) {
    return ps_walk_fail(
        walk, at, walk->inner ? "the JSON inside a field is not valid, or is cut short," : "not valid JSON");
}

static inline const char *ps_walk_skip_space(const ps_json_walk *walk, const char *at) {
    while ((uint8_t)*at <= ' ' && at < walk->end && (*at == ' ' || *at == '\t' || *at == '\n' || *at == '\r'))
        at++;
    return at;
}

/* Text that is not an object, or a list of keys and values, holds no fields. */
static inline bool ps_json_may_hold_fields(ps_slice json) {
    return ps_slice_starts(json, "{") || ps_slice_starts(json, "[{\"");
}

/* Past the object or list that starts at `at`; NULL after a fault. */
const char *ps_json_descend(ps_json_walk *walk, const char *at, ps_path path);

#endif
