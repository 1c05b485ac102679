/* `explain --signals`, which names players and so is for operators only. */
#ifndef PS_CLI_RENDER_SIGNAL_REPORT_H
#define PS_CLI_RENDER_SIGNAL_REPORT_H

#include "cli/run.h"
#include "engine/rule/settings.h"

ps_status ps_report_signals(ps_run_state *run, uint32_t epoch, const ps_owner *owner, const ps_rule *rule,
                            const ps_vault *vault, ps_error *error);

#endif
