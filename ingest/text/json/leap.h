/* Many values keep their size from row to row: ids, times, versions. A leap takes a run of such steps at
 * once, by the ranges of a template. Leaps are planned from a sample of the rows, now and then. */
#ifndef PS_INGEST_TEXT_JSON_LEAP_H
#define PS_INGEST_TEXT_JSON_LEAP_H

#include "ingest/text/cells.h"
#include "ingest/text/template/row_template.h"

typedef struct ps_leap {
    ps_row_template ranges;         /* They reach one byte further, to see the last value end. */
    char barred[PS_TEMPLATE_BYTES]; /* The backslash where a range has it, and else a byte that text never
                                       has. */
    size_t size;
    ps_state *to; /* NULL at the end of a row. */
    bool has_fields;
    /* Laid out like a row's spans: all ones for those of the fields on the way, and their places from its
     * start. */
    _Alignas(64) uint32_t found[2 * PS_ROW_SPANS];
    uint32_t edges[2 * PS_ROW_SPANS];
} ps_leap;

/* Starts zeroed. */
typedef struct {
    ps_leap *items;
    uint64_t rows; /* Of this file. */
    uint64_t last_sample_row;
    uint64_t next_sample_row;
    bool has_lacked_room;
} ps_leaps;

enum { PS_LEAP_SAMPLE_ROWS = 64 };

void ps_leaps_reset(ps_leaps *leaps);
void ps_leaps_free(ps_leaps *leaps);
/* Counts a batch. If this is true, learn a sample of its rows and then plan. */
bool ps_leaps_want_sample(ps_leaps *leaps, ps_json_automaton *automaton, size_t rows);
/* Also puts each state's likeliest step first, and judges whether the rows are scattered, and whether keys
 * are data. */
void ps_leaps_plan(ps_leaps *leaps, ps_json_automaton *automaton);

#endif
