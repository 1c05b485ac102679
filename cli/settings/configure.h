/* From settings to the values that the engine and ingest take. Each fills a value that starts zeroed, and
 * that the caller frees even after a failure. */
#ifndef PS_CLI_SETTINGS_CONFIGURE_H
#define PS_CLI_SETTINGS_CONFIGURE_H

#include "cli/run.h"
#include "engine/plan/ledger.h"
#include "engine/rule/settings.h"
#include "ingest/job.h"

/* Threads and other limits of the whole process. */
ps_status ps_configure_process(const ps_run_state *run, ps_error *error);
/* What ingest may hold in memory before it spills. */
uint64_t ps_configure_budget(const ps_settings *settings);

/* All but the seed. */
ps_status ps_configure_job(const ps_settings *settings, ps_job *job, ps_error *error);
ps_status ps_configure_rule(const ps_settings *given, ps_rule *rule, ps_error *error);
/* `payout` is initialised. */
void ps_configure_payout(const ps_settings *settings, ps_payout *payout);
ps_decimal_mark ps_configure_decimal(const ps_settings *settings);

#endif
