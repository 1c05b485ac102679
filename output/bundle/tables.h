/* A plan as the calldata and the tables of its bundle. docs/formats.md describes each. */
#ifndef PS_OUTPUT_BUNDLE_TABLES_H
#define PS_OUTPUT_BUNDLE_TABLES_H

#include "base/json.h"
#include "engine/plan/plan.h"

void ps_write_calldata(const ps_plan *plan, ps_buffer *out);
void ps_write_claims_csv(const ps_plan *plan, ps_buffer *out);
void ps_write_claims_json(const ps_plan *plan, ps_buffer *out);
void ps_write_creators_csv(const ps_plan *plan, ps_buffer *out);
void ps_write_games_csv(const ps_plan *plan, ps_buffer *out);

/* The content of claims.json. */
json_t *ps_claims_json(const ps_plan *plan);

/* Appends one cell that a spreadsheet will take as text, whatever a stranger put in it. */
void ps_csv_add_text(ps_buffer *out, const char *text);

#endif
