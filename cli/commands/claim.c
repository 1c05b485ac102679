#include "base/files.h"
#include "cli/commands.h"
#include "cli/render/claim_report.h"
#include "cli/settings/workflows.h"
#include "output/safe.h"
#include "workflow/chain/connection.h"
#include "workflow/chain/state.h"

static ps_status write_batch(ps_run_state *run, const ps_vault *vault, const ps_claiming *claiming,
                             ps_error *error) {
    const char *path = ps_option_or(run, PS_OPT_SAFE, "");
    ps_buffer batch = {0};
    ps_write_safe_calls(vault, "Claim rewards", claiming->calls, claiming->call_count, &batch);
    const ps_status status = ps_file_replace(path, ps_buffer_slice(&batch), error);
    ps_buffer_free(&batch);
    PS_TRY(status);
    ps_say(run, "Wrote %s, to import into Safe's Transaction Builder.\n", path);
    return PS_OK;
}

static ps_status claim(ps_run_state *run, ps_chain_state *chain, ps_error *error) {
    const bool dry_run = ps_given(run, PS_OPT_DRY_RUN), sends = !dry_run && !ps_given(run, PS_OPT_SAFE);
    if (!ps_has_node(&run->session))
        return ps_fail(error, PS_USAGE,
                       "claim needs chain.rpc, to simulate each call. Without a node, use calldata claim");
    if (sends && !ps_has_signer(run))
        return ps_fail(error, PS_USAGE, "set signer.rpc or signer.command, or give --safe FILE or --dry-run");
    if (sends)
        PS_TRY(ps_lock_run(run, error));
    PS_TRY(ps_open_store(run, !dry_run, error));
    PS_TRY((dry_run ? ps_chain_state_online : ps_sync_store)(&run->session, chain, error));
    const ps_send_options sending = ps_configure_sending(&run->settings, NULL);
    mpz_t min_share_wei;
    const ps_settlement *only = NULL;
    if (ps_given(run, PS_OPT_EPOCH))
        PS_TRY(ps_unswept_option(run, chain, &only, error));
    ps_claiming claiming = {sends ? &sending : NULL, .min_share_wei = min_share_wei,
                            .only_epoch = only ? only->call.epoch : PS_NO_EPOCH};
    mpz_init(min_share_wei);
    ps_setting_amount(&run->settings, PS_CLAIM_MIN_SHARE, min_share_wei);
    mpz_t reserved_wei;
    mpz_init_set(reserved_wei, chain->vault.reserved_wei);
    ps_status status = ps_claim(&run->session, chain, &claiming, error);
    ps_report_claims(run, &chain->vault, &claiming);
    /* Seeing an earlier run's claim through is work too. */
    if (status == PS_OK && claiming.call_count == 0 && mpz_cmp(reserved_wei, chain->vault.reserved_wei) == 0)
        status = ps_fail(error, PS_NOTHING, "there is nothing to claim%s",
                         claiming.too_small || claiming.unpayable.count ? " but what is left out" : "");
    if (status == PS_OK && !sends && !dry_run)
        status = write_batch(run, &chain->vault, &claiming, error);
    ps_claiming_free(&claiming);
    mpz_clears(min_share_wei, reserved_wei, NULL);
    return status;
}

ps_status ps_command_claim(ps_run_state *run, ps_error *error) {
    return ps_with_chain_state(run, claim, error);
}
