/* One epoch's sources and its play by hour, for `status --epoch`. */
#ifndef PS_CLI_RENDER_EPOCH_DETAIL_H
#define PS_CLI_RENDER_EPOCH_DETAIL_H

#include "cli/run.h"

/* Adds them to the run's text, and to `entry`. */
ps_status ps_describe_play(ps_run_state *run, uint32_t epoch, json_t *entry, ps_error *error);

#endif
