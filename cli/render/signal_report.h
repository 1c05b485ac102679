/* `explain --signals`, which names players and so is for operators only. */
#ifndef PS_CLI_RENDER_SIGNAL_REPORT_H
#define PS_CLI_RENDER_SIGNAL_REPORT_H

#include "cli/run.h"

ps_status ps_report_signals(ps_run_state *run, uint32_t epoch, const ps_owner *owner, ps_error *error);

#endif
