#ifndef PLAYSHARE_WORKFLOW_NIGHT_VERSIONS_H
#define PLAYSHARE_WORKFLOW_NIGHT_VERSIONS_H

#include "base/error.h"
#include "engine/minutes/source.h"
#include "ingest/read/paths.h"
#include "store/store.h"

/* What the store knows of the files that a night is given. */

typedef struct {
    ps_sources stored; /* Of all epochs, by name and then epoch. */
    const ps_input_files *files;
    ps_string_set names;
    size_t *file_numbers;
} ps_versions;

ps_status ps_versions_load(ps_store *store, const ps_input_files *files, ps_versions *versions,
                           ps_error *error);
void ps_versions_free(ps_versions *versions);

/* The records of every version of a file. They are borrowed. */
ps_sources ps_versions_of(const ps_versions *versions, const char *name);

/* The file of that name, or NULL if it is not there tonight. */
const ps_input_file *ps_versions_file(const ps_versions *versions, const char *name);

#endif
