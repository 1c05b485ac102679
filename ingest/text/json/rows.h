/* The JSON front end: matches rows against the automaton of earlier ones, and walks the others. */
#ifndef PS_INGEST_TEXT_JSON_ROWS_H
#define PS_INGEST_TEXT_JSON_ROWS_H

#include "ingest/text/json/leap.h"

/* Starts zeroed, but for its cells. */
typedef struct {
    ps_text_cells *cells;
    ps_json_automaton automaton;
    ps_leaps leaps;
} ps_json_reader;

void ps_json_read_rows(ps_json_reader *json);
/* Adds some of the piece's rows to the batch, and finishes it only when it is full. */
void ps_json_add_lines(ps_json_reader *json, const uint32_t *edges, const uint32_t *last);
/* Finds the fields of the rows that were added, and finishes the batch. */
void ps_json_finish_lines(ps_json_reader *json);
/* Puts one row, with its fields, into the empty batch, and leaves its values in the automaton. */
void ps_json_walk_line(ps_json_reader *json, const uint32_t *edges);

#endif
