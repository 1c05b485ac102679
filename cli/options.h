/* The command line. */
#ifndef PS_CLI_OPTIONS_H
#define PS_CLI_OPTIONS_H

#include "base/buffer.h"

typedef enum {
#define OPTION(id, name, value, help) PS_OPT_##id,
#include "cli/options.def"
#undef OPTION
    PS_OPTIONS
} ps_option;

#define PS_OPT(id) (UINT64_C(1) << PS_OPT_##id)
#define PS_COMMON_OPTIONS (2 * PS_OPT(HELP) - 1)

typedef struct {
    const char *name;
    const char *value;
    const char *help;
} ps_option_spec;

extern const ps_option_spec ps_option_specs[PS_OPTIONS];

/* Starts zeroed, and borrows from argv. */
typedef struct {
    const char *values[PS_OPTIONS]; /* NULL if not given; empty for a flag. */
    const char **assignments;
    size_t assignment_count;
    const char **words;
    size_t word_count;
} ps_arguments;

/* Reads what follows the command's name. `allowed` has one bit for each option that it takes. */
ps_status ps_arguments_parse(ps_arguments *arguments, uint64_t allowed, char *const *argv, ps_error *error);
void ps_arguments_free(ps_arguments *arguments);

#endif
