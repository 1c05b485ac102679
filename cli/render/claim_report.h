#ifndef PLAYSHARE_CLI_RENDER_CLAIM_REPORT_H
#define PLAYSHARE_CLI_RENDER_CLAIM_REPORT_H

/* What came of paying out. */

#include "cli/run.h"
#include "workflow/rewards/claims.h"

/* Adds "claims" and "left_out" to the result, and raises an alarm for each game that cannot be paid. */
void ps_report_claims(ps_run_state *run, const ps_vault *vault, const ps_claiming *claiming);

#endif
