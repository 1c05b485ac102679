/* For commands that work on a plan that is frozen already. */
#ifndef PS_CLI_FROZEN_H
#define PS_CLI_FROZEN_H

#include "cli/run.h"
#include "engine/plan/plan.h"
#include "workflow/holds/verdict.h"

/* Fills an initialised plan: that of --epoch, or the one that --cancel can stop, or else that of the earliest
 * epoch that the chain state does not show as settled. */
ps_status ps_choose_frozen(ps_run_state *run, const ps_chain_state *chain, ps_plan *plan, ps_error *error);

/* Calls `work` with an empty chain state, an initialised plan and the holds that are set, and frees them
 * afterwards.
 */
ps_status ps_with_frozen(ps_run_state *run,
                         ps_status (*work)(ps_run_state *, ps_chain_state *, ps_plan *,
                                           const ps_hold_options *, ps_error *),
                         ps_error *error);

#endif
