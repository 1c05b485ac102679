/* Reads telemetry for a command, and tells the operator how that went. */
#ifndef PS_WORKFLOW_INTAKE_H
#define PS_WORKFLOW_INTAKE_H

#include "cli/run.h"
#include "ingest/ingest.h"

/* Starts zeroed. */
typedef struct {
    ps_job job;
    ps_input_files files;
    ps_ingest ingest;
    bool told_of_confinement;
} ps_intake;

/* Checks the input settings, and finds the files that the command's words name. Needs the store open. */
ps_status ps_intake_prepare(ps_run_state *run, ps_intake *intake, ps_error *error);
/* Stages `count` files from `first` on, in place of any before, and saves their rejects unless this is a dry
 * run. */
ps_status ps_intake_read(ps_run_state *run, ps_intake *intake, size_t first, size_t count, ps_error *error);
/* Adds the totals to the run's text and JSON. */
void ps_intake_summarise(ps_run_state *run, const ps_intake *intake);
void ps_intake_free(ps_intake *intake);

/* Adds what is staged to the store's waiting changes, and warns of what comes late. Needs the lock. */
ps_status ps_publish(ps_run_state *run, ps_staged *staged, uint32_t planned_epoch, ps_error *error);
/* The same as a change of its own, from taking the lock to letting go of it. */
ps_status ps_commit_staged(ps_run_state *run, ps_staged *staged, ps_error *error);

json_t *ps_counts_json(const ps_row_counts *counts);

#endif
