/* --help and --version, from the tables of commands and options. */
#ifndef PS_CLI_RENDER_HELP_H
#define PS_CLI_RENDER_HELP_H

#include "cli/commands.h"

#define PS_HELP_PURPOSE "playshare turns a day of play telemetry into the settle() call for Sandbox.sol."

typedef struct {
    ps_status status;
    const char *meaning;
} ps_exit_code;

/* Ends with one that has no meaning. */
extern const ps_exit_code ps_exit_codes[];

/* "--store DIR". */
ps_phrase ps_option_usage(const ps_option_spec *spec);
/* The commands whose names start with `prefix`. */
void ps_help_overview(const char *prefix, ps_buffer *out);
void ps_help_command(const ps_command *command, ps_buffer *out);
ps_status ps_help_version(ps_buffer *out, ps_error *error);

#endif
