/* The commands. Each is in a file of its own under cli/commands/. */
#ifndef PS_CLI_COMMANDS_H
#define PS_CLI_COMMANDS_H

#include "cli/run.h"

typedef struct {
    ps_status (*perform)(ps_run_state *run, ps_error *error);
    const char *name; /* One word or two. */
    const char *arguments;
    size_t least_words;
    size_t most_words;
    uint64_t options; /* Besides the common ones. */
    const char *summary;
    const char *example;
} ps_command;

#define COMMAND(function, ...) ps_status ps_command_##function(ps_run_state *run, ps_error *error);
#include "cli/commands.def"
#undef COMMAND

/* Ends with one that has no name. */
extern const ps_command ps_commands[];

/* Finds the command that `*argv` starts with, and moves past its name. */
ps_status ps_command_find(char *const **argv, const ps_command **command, ps_error *error);

#endif
