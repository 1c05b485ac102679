/* What an operator should know of a plan that is valid, but may not be what they want. */
#ifndef PS_CLI_RENDER_ADVICE_H
#define PS_CLI_RENDER_ADVICE_H

#include "cli/run.h"
#include "workflow/settle/planning.h"

void ps_advise_on_plan(ps_run_state *run, const ps_planning *planning);
/* After --replan or --discard. */
void ps_advise_on_old_calldata(ps_run_state *run);

/* Appends "02:00-05:00, 23:00-24:00" for the epoch's hours whose count is 0, on the UTC clock. */
void ps_add_empty_hours(ps_buffer *out, int64_t genesis, const uint64_t by_hour[PS_EPOCH_HOURS]);
ps_phrase ps_hour_text(int64_t genesis, size_t hour);
/* What the store cannot know of some rewards: any claims of so many epochs, and whose so many shares were. */
void ps_advise_on_rewards(ps_run_state *run, size_t unsynced_epochs, size_t doubtful_shares);
void ps_advise_if_pruned(ps_run_state *run, uint32_t epoch);

void ps_alarm_on_lost_history(ps_run_state *run, uint32_t epoch, uint32_t lost_epochs);

#endif
