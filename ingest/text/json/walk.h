/* The general JSON parser: checks a whole row, and finds the fields in it. */
#ifndef PS_INGEST_TEXT_JSON_WALK_H
#define PS_INGEST_TEXT_JSON_WALK_H

#include "ingest/text/cells.h"

/* Fills `spans` for the fields that the row has, and teaches it to the automaton. False if the row was
 * empty, or has been rejected. */
bool ps_json_walk_row(ps_text_cells *cells, ps_json_automaton *automaton, ps_span row, ps_span *spans);

/* The same for the trimmed JSON of one cell, from `path` on. It pads `json`, and leaves rejecting to the
 * caller. */
ps_status ps_json_walk_cell(ps_text_cells *cells, ps_json_automaton *automaton, ps_buffer *json, ps_path path,
                            ps_span *spans, ps_error *error);

#endif
