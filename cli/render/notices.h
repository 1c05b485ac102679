/* The words for what workflows tell. */
#ifndef PS_CLI_RENDER_NOTICES_H
#define PS_CLI_RENDER_NOTICES_H

#include "cli/run.h"
#include "engine/vault/epoch_status.h"
#include "workflow/notice.h"

/* A ps_listener's function, for a run. */
void ps_render_notice(void *run, const ps_notice *notice);

void ps_alarm_other_figures(ps_run_state *run, const ps_epoch_status *epoch_status);

#endif
