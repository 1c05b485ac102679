/* The vault's state from a file, for a machine without a node. */
#ifndef PS_CHAIN_STATE_FILE_H
#define PS_CHAIN_STATE_FILE_H

#include "engine/vault/vault.h"

/* Fills an initialised vault. */
ps_status ps_state_file_read(const char *path, ps_vault *vault, ps_error *error);

#endif
