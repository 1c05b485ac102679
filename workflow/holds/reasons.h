/* A verdict in words. */
#ifndef PS_WORKFLOW_HOLDS_REASONS_H
#define PS_WORKFLOW_HOLDS_REASONS_H

#include "engine/plan/hold.h"
#include "engine/plan/plan.h"
#include "workflow/holds/verdict.h"

/* Appends the holds, with semicolons between them. */
void ps_add_hold_reasons(ps_buffer *out, const ps_verdict *verdict, const ps_plan *plan,
                         const ps_hold_options *options);
/* What follows "its approval"; NULL where there is none. */
const char *ps_approval_state_text(ps_approval_state state);

void ps_add_reexport_reason(ps_buffer *out, const char *file, uint32_t epoch);

#endif
