/* --help and --version, from the tables of commands and options. */
#ifndef PS_CLI_HELP_H
#define PS_CLI_HELP_H

#include "cli/commands.h"

/* The commands whose names start with `prefix`. */
void ps_help_overview(const char *prefix, ps_buffer *out);
void ps_help_command(const ps_command *command, ps_buffer *out);
ps_status ps_help_version(ps_buffer *out, ps_error *error);

#endif
