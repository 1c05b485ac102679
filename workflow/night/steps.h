/* The parts of one nightly run. */
#ifndef PS_WORKFLOW_NIGHT_STEPS_H
#define PS_WORKFLOW_NIGHT_STEPS_H

#include "workflow/night/night.h"

/* Refuses changed input settings while an epoch that was read under the old ones is still to be frozen. */
ps_status ps_night_check_inputs(ps_night *night, ps_error *error);
/* Ingests the files that are new or have changed. A file that fails is counted, not fatal. */
ps_status ps_night_ingest(ps_night *night, ps_error *error);

/* Takes the epochs of a few rows from long before the range out of what is staged. */
void ps_night_drop_strays(ps_night *night, ps_staged *staged);

/* Holds the epoch whose status is loaded, if one of its files was exported anew without some of its play. An
 * epoch without a plan fails so; a frozen plan gets a note that holds it. */
ps_status ps_night_check_reexports(ps_night *night, uint32_t epoch, ps_error *error);

/* Sets the range, from the chain state and the store. */
ps_status ps_night_schedule(ps_night *night, ps_error *error);
/* Loads the epoch's status, and says whether it is due. */
ps_status ps_night_is_due(ps_night *night, uint32_t epoch, bool *due, ps_error *error);
/* PS_LATER, with the reason, while the epoch's telemetry is awaited; PS_NOTHING where no row starts in it.
 * `doubt` gets the shortfall of one that is ready only because waiting is of no use. */
ps_status ps_night_check_ready(ps_night *night, uint32_t epoch, ps_shortfall *doubt, ps_error *error);
/* A path with {epoch} and {date} filled in. The caller frees it. */
char *ps_night_path(const ps_night *night, const char *pattern, uint32_t epoch);

/* Freezes a plan for each due epoch that is ready, and skips those that have stayed empty. */
ps_status ps_night_plan_due(ps_night *night, ps_error *error);
/* Writes a plan's bundle if it is not there, as after a run that was killed just after freezing. */
ps_status ps_night_restore_bundle(ps_night *night, uint32_t epoch, ps_error *error);

/* What befalls one epoch is noted, and does not stop the others. Only a fault of the machine or of the
 * settings is returned. */
ps_status ps_night_absorb(ps_night *night, uint32_t epoch, ps_status status, ps_error *error);

/* When an epoch has waited for nightly.empty_days, by the chain's clock. */
int64_t ps_night_patience_ends(const ps_night *night, uint32_t epoch);

/* Notes a failure as an incident. A message that may quote the input is kept out of it. */
void ps_night_note_failure(ps_night *night, uint32_t epoch, uint64_t subject, const char *what,
                           const ps_error *failure);

/* Notes what is so at the end of a night that got that far: overdue epochs, low gas and shares near a sweep.
 */
ps_status ps_night_look_round(ps_night *night, ps_error *error);

/* Notes the alarms that stand, and returns the night's outcome in their light. */
ps_status ps_night_report_alarms(ps_night *night, ps_status outcome, ps_error *error);

#endif
