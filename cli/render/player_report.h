#ifndef PLAYSHARE_CLI_RENDER_PLAYER_REPORT_H
#define PLAYSHARE_CLI_RENDER_PLAYER_REPORT_H

#include "base/error.h"
#include "cli/run.h"
#include "engine/rule/settings.h"

/* `explain --player` and `explain --game --players`, which name players and so are for operators only. */

ps_status ps_report_player(ps_run_state *run, ps_slice id, uint32_t first_epoch, uint32_t last_epoch,
                           const ps_rule *rule, const ps_vault *vault, ps_error *error);
ps_status ps_report_players(ps_run_state *run, uint32_t game, uint32_t epoch, const ps_rule *rule,
                            const ps_vault *vault, ps_error *error);

#endif
