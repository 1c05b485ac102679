/* From settings and options to what the workflows take. What these return borrows from the run. */
#ifndef PS_CLI_SETTINGS_WORKFLOWS_H
#define PS_CLI_SETTINGS_WORKFLOWS_H

#include "cli/run.h"
#include "engine/plan/ledger.h"
#include "workflow/holds/verdict.h"
#include "workflow/intake.h"
#include "workflow/night/night.h"
#include "workflow/outbox/sender.h"

/* All of the session but its store and its listener. */
void ps_configure_session(ps_run_state *run);
/* Checks the input settings, and finds the files that the command's words name. `intake` starts zeroed. */
ps_status ps_configure_intake(ps_run_state *run, ps_intake *intake, ps_error *error);
/* `holds` is initialised. */
ps_status ps_configure_holds(const ps_run_state *run, ps_hold_options *holds, ps_error *error);
ps_send_options ps_configure_sending(const ps_settings *settings, const ps_hold_options *holds);
ps_night_options ps_configure_night(const ps_run_state *run, const ps_payout *payout,
                                    const ps_hold_options *holds);

#endif
