/* A vault's state as JSON: the state file, and the same inside a manifest. */
#ifndef PS_ENGINE_VAULT_VAULT_JSON_H
#define PS_ENGINE_VAULT_VAULT_JSON_H

#include "base/json.h"
#include "engine/vault/vault.h"

/* Fills an initialised vault from a value of ps_json_parse. The message names the key at fault. */
ps_status ps_vault_from_json(const json_t *object, ps_vault *vault, ps_error *error);
json_t *ps_vault_to_json(const ps_vault *vault);

#endif
