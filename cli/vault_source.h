/* Where a command gets the vault's state from. */
#ifndef PS_CLI_VAULT_SOURCE_H
#define PS_CLI_VAULT_SOURCE_H

#include "cli/run.h"
#include "engine/vault.h"

/* Fills an initialised vault from --state, else from the store, and checks it against the settings and the
 * store. `found` says whether there was any; where it is NULL, having none is an error. */
ps_status ps_load_vault(ps_run_state *run, ps_vault *vault, bool *found, ps_error *error);

#endif
