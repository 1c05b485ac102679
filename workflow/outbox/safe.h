/* Hands a frozen plan to a Safe, in place of sending it. */
#ifndef PS_WORKFLOW_OUTBOX_SAFE_H
#define PS_WORKFLOW_OUTBOX_SAFE_H

#include "engine/vault/chain_state.h"
#include "workflow/holds/verdict.h"
#include "workflow/session.h"

/* Checks the plan as sending would, marks it as handed out, and writes its batch to `path`. */
ps_status ps_hand_to_safe(ps_session *session, const ps_chain_state *chain, const ps_plan *plan,
                          const ps_hold_options *holds, const char *path, ps_error *error);

#endif
