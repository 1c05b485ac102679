/* How reading telemetry went, for a person and as JSON. */
#ifndef PS_CLI_RENDER_INTAKE_H
#define PS_CLI_RENDER_INTAKE_H

#include "cli/run.h"
#include "workflow/intake.h"

/* The first few. */
void ps_list_rejects(ps_run_state *run, const ps_ingest *ingest);
/* What looks wrong in files that were read without a fault. */
void ps_advise_on_files(ps_run_state *run, const ps_intake *intake);

/* Adds the totals to the run's text and JSON. */
void ps_intake_summarise(ps_run_state *run, const ps_intake *intake);

json_t *ps_counts_json(const ps_row_counts *counts);

#endif
