#ifndef PLAYSHARE_INGEST_TEXT_JSON_DIG_H
#define PLAYSHARE_INGEST_TEXT_JSON_DIG_H

#include "base/buffer.h"
#include "ingest/text/cells.h"

/* Finds the fields that lie in the JSON of a table's cells, such as PostHog's properties. Each such column
 * has an automaton of its own. For quoted CSV cells it is learnt with its quotes doubled, so that they are
 * matched where they stand. Other cells are copied, such as the bare JSON that databases write between tabs.
 */

/* A cell's JSON, from a batch's reader. It stays where it is until the batch is finished. */
typedef ps_slice ps_inner_json(void *reader, size_t row, size_t field);

/* For a batch that has been started. Points those fields' columns at what it finds, and rejects the rows
 * whose JSON is not valid. `json_of` is NULL for CSV, whose cells the columns point at. */
void ps_json_dig(ps_text_cells *cells, ps_inner_json *json_of);

#endif
