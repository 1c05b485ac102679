#include "cli/commands.h"
#include "cli/render/metrics.h"
#include "cli/settings/configure.h"
#include "cli/settings/workflows.h"
#include "workflow/chain/connection.h"
#include "workflow/night/night.h"

static ps_status check_settings(const ps_run_state *run, ps_error *error) {
    if (ps_has_signer(run) && !ps_setting_given(&run->settings, PS_APPROVAL_ABOVE))
        return ps_fail(
            error, PS_USAGE,
            "with a signer, set approval.above: the amount above which a plan waits for a person, or none");
    if (ps_has_signer(run) && !ps_has_node(&run->session))
        return ps_fail(error, PS_USAGE, "a signer needs chain.rpc, and no --state");
    if (!ps_has_signer(run) && ps_setting_flag(&run->settings, PS_NIGHTLY_HARVEST))
        return ps_fail(error, PS_USAGE, "nightly.harvest needs signer.rpc or signer.command");
    if (!ps_has_signer(run) && ps_setting_flag(&run->settings, PS_NIGHTLY_CLAIM))
        return ps_fail(error, PS_USAGE, "nightly.claim needs signer.rpc or signer.command");
    if (!ps_has_node(&run->session) && !ps_given(run, PS_OPT_STATE))
        return ps_fail(error, PS_USAGE,
                       "nightly needs the vault's current state. Set chain.rpc, or give --state FILE");
    return PS_OK;
}

static ps_status prepare(ps_run_state *run, ps_night *night, ps_hold_options *holds, ps_error *error) {
    PS_TRY(ps_open_store(run, true, error));
    PS_TRY(check_settings(run, error));
    PS_TRY(ps_configure_holds(run, holds, error));
    holds->out = night->options.out;
    return ps_configure_intake(run, night->intake, error);
}

ps_status ps_command_nightly(ps_run_state *run, ps_error *error) {
    /* With nobody to tell, wrong settings need not touch the store. */
    if (!ps_setting_given(&run->settings, PS_NOTIFY_COMMAND))
        PS_TRY(check_settings(run, error));
    PS_TRY(ps_lock_run(run, error));
    ps_intake intake = {0};
    ps_hold_options holds;
    ps_payout payout;
    ps_night night;
    ps_hold_options_init(&holds);
    ps_payout_init(&payout);
    ps_night_init(&night);
    ps_configure_payout(&run->settings, &payout);
    night.session = &run->session;
    night.options = ps_configure_night(run, &payout, &holds);
    night.intake = &intake;
    mpz_t min_share_wei;
    mpz_init(min_share_wei);
    ps_setting_amount(&run->settings, PS_CLAIM_MIN_SHARE, min_share_wei);
    night.options.min_share_wei = min_share_wei;
    const ps_status prepared = prepare(run, &night, &holds, error),
                    status = prepared == PS_OK ? ps_night_run(&night, error) : prepared;
    ps_night_notify(&night, prepared == PS_OK ? NULL : error);
    ps_error writing;
    if (ps_write_metrics(ps_setting_text(&run->settings, PS_METRICS_FILE), &night, status, &writing) != PS_OK)
        ps_alarm(run, "metrics.file: %s", writing.message);
    ps_night_free(&night);
    mpz_clear(min_share_wei);
    ps_payout_free(&payout);
    ps_hold_options_free(&holds);
    ps_intake_free(&intake);
    return status;
}
