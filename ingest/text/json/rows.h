/* The JSON front end: matches rows against the automaton of earlier ones, and walks the others. */
#ifndef PS_INGEST_TEXT_JSON_ROWS_H
#define PS_INGEST_TEXT_JSON_ROWS_H

#include "ingest/text/json/leap.h"

/* Starts zeroed, but for its cells. */
typedef struct ps_json_reader {
    ps_text_cells *cells;
    ps_json_automaton automaton;
    ps_leaps leaps;
    ps_buffer copy; /* Of the inner JSON that is being walked. */
} ps_json_reader;

/* At the start of a file. */
void ps_json_reader_reset(ps_json_reader *json);
void ps_json_reader_free(ps_json_reader *json);

/* Finds the fields of a row that the automaton did not take. False if it is to be left out. */
typedef bool ps_json_walker(void *context, size_t row);
/* Finds the fields of all the batch's rows. `left_out` gets one bit for each that `walk` was false for. */
void ps_json_find_fields(ps_json_reader *json, ps_json_walker *walk, void *context,
                         uint64_t left_out[PS_BATCH_ROWS / PS_MATCH_ROWS]);

void ps_json_read_rows(ps_json_reader *json);
/* Adds some of the piece's rows to the batch, and finishes it only when it is full. */
void ps_json_add_lines(ps_json_reader *json, const uint32_t *edges, const uint32_t *last);
/* Finds the fields of the rows that were added, and finishes the batch. */
void ps_json_finish_lines(ps_json_reader *json);
/* Puts one row, with its fields, into the empty batch, and leaves its values in the automaton. */
void ps_json_walk_line(ps_json_reader *json, const uint32_t *edges);

#endif
