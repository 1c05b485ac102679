#include "cli/vault_source.h"

#include <inttypes.h>

#include "chain/state_file.h"
#include "engine/store/plans.h"

static ps_status check_against_settings(const ps_settings *settings, const ps_vault *vault, ps_error *error) {
    ps_address contract;
    if (ps_setting_given(settings, PS_CHAIN_ID) &&
        ps_setting_number(settings, PS_CHAIN_ID) != vault->chain_id)
        return ps_fail(error, PS_REFUSED,
                       "the vault state is from chain %" PRIu64 ", but chain.id is %s. Mend one of them",
                       vault->chain_id, ps_setting_text(settings, PS_CHAIN_ID));
    if (ps_setting_address(settings, PS_CHAIN_CONTRACT, &contract) &&
        !ps_address_equal(contract, vault->contract))
        return ps_fail(error, PS_REFUSED,
                       "the vault state is of contract %s, but chain.contract is %s. Mend one of them",
                       ps_address_text(vault->contract).text, ps_address_text(contract).text);
    return PS_OK;
}

ps_status ps_load_vault(ps_run_state *run, ps_vault *vault, bool *found, ps_error *error) {
    const char *path = ps_option_or(run, PS_OPT_STATE, NULL);
    bool any = path || ps_store_has_vault(run->store);
    if (found)
        *found = any;
    if (!any)
        return found ? PS_OK
                     : ps_fail(error, PS_USAGE,
                               "the vault's state is not known. Give --state FILE, or set chain.rpc");
    PS_TRY(path ? ps_state_file_read(path, vault, error) : ps_store_vault(run->store, vault, error));
    PS_TRY(check_against_settings(&run->settings, vault, error));
    return path ? ps_store_check_vault(run->store, vault, error) : PS_OK;
}
