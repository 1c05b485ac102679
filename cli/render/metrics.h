/* A night's figures, as a textfile for Prometheus. */
#ifndef PS_CLI_RENDER_METRICS_H
#define PS_CLI_RENDER_METRICS_H

#include "base/error.h"
#include "workflow/night/night.h"

/* Does nothing where `path` is empty. */
ps_status ps_write_metrics(const char *path, ps_night *night, ps_status outcome, ps_error *error);

#endif
