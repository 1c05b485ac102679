#include "cli/settings/workflows.h"

#include <string.h>

#include "cli/settings/configure.h"

static ps_rpc_options rpc_options_for(const ps_settings *settings, ps_setting url, const char *name) {
    return (ps_rpc_options){ps_setting_text(settings, url),
                            name,
                            (unsigned)ps_setting_number(settings, PS_CHAIN_TIMEOUT_SECONDS),
                            (unsigned)ps_setting_number(settings, PS_CHAIN_RETRIES),
                            (unsigned)ps_setting_number(settings, PS_CHAIN_BACKOFF_MS),
                            (unsigned)ps_setting_number(settings, PS_CHAIN_REQUESTS_PER_SECOND)};
}

void ps_configure_session(ps_run_state *run) {
    const ps_settings *settings = &run->settings;
    ps_session *session = &run->session;
    ps_chain_options *chain = &session->chain_options;
    session->genesis = (int64_t)ps_setting_number(settings, PS_EPOCH_GENESIS);
    session->budget_bytes = ps_configure_budget(settings);
    *chain = (ps_chain_options){.rpc = rpc_options_for(settings, PS_CHAIN_RPC, "the node"),
                                .state_path = ps_option_or(run, PS_OPT_STATE, ""),
                                .abi_path = ps_setting_text(settings, PS_CHAIN_ABI),
                                .chain_id = ps_setting_number(settings, PS_CHAIN_ID),
                                .chain_id_given = ps_setting_given(settings, PS_CHAIN_ID),
                                .has_signer = ps_has_signer(run),
                                .max_lag_seconds = ps_setting_number(settings, PS_CHAIN_MAX_LAG_SECONDS),
                                .full = ps_given(run, PS_OPT_FULL)};
    for (ps_abi_field field = 0; field < PS_ABI_FIELDS; field++) {
        chain->field_names[field] = ps_setting_text(settings, PS_CHAIN_FIELD_CREATOR + field);
        chain->field_settings[field] = ps_setting_specs[PS_CHAIN_FIELD_CREATOR + field].name;
    }
    chain->has_contract = ps_setting_address(settings, PS_CHAIN_CONTRACT, &chain->contract);
    chain->has_operator = ps_setting_address(settings, PS_CHAIN_OPERATOR, &chain->operator_address);
    ps_setting_address(settings, PS_CHAIN_MULTICALL, &chain->multicall);
    if (!ps_epoch_parse(session->genesis, ps_option_or(run, PS_OPT_EPOCH, ""), &chain->asked_epoch))
        chain->asked_epoch = PS_NO_EPOCH;
}

static char *rejects_folder(const ps_run_state *run) {
    if (ps_setting_given(&run->settings, PS_OUTPUT_REJECTS))
        return ps_format("%s", ps_setting_text(&run->settings, PS_OUTPUT_REJECTS));
    const char *store = ps_store_option(run);
    size_t size = strlen(store);
    while (size > 1 && store[size - 1] == '/')
        size--;
    return ps_format("%.*s-rejects", (int)size, store);
}

ps_status ps_configure_intake(ps_run_state *run, ps_intake *intake, ps_error *error) {
    PS_TRY(ps_configure_job(&run->settings, &intake->job, error));
    intake->job.preview = ps_given(run, PS_OPT_DRY_RUN);
    for (size_t i = 0; i < intake->job.section_count; i++)
        intake->job.sections[i].preview = intake->job.preview;
    intake->rejects_folder = intake->job.preview ? NULL : rejects_folder(run);
    for (size_t i = 0; i < run->arguments.word_count; i++)
        PS_TRY(ps_paths_add(&intake->files, run->arguments.words[i], &intake->job, error));
    if (run->arguments.word_count > 0 && intake->files.count == 0)
        ps_advise(run, "there is no file to read in %s", run->arguments.words[0]);
    return PS_OK;
}

static uint64_t fair_limit(const ps_settings *settings, ps_setting id, const ps_rule *rule, uint64_t usual) {
    return ps_setting_given(settings, id) ? ps_setting_number(settings, id)
           : rule->limits_newcomers       ? usual
                                          : 0;
}

ps_status ps_configure_holds(const ps_run_state *run, ps_hold_options *holds, ps_error *error) {
    const ps_settings *settings = &run->settings;
    enum { NEWCOMER_LEAP_BPS = 1000, SHIFT_BPS = 1500 };
    PS_TRY(ps_configure_rule(settings, &holds->rule, error));
    holds->first_plan = ps_setting_flag(settings, PS_APPROVAL_FIRST_PLAN);
    holds->has_above = ps_setting_amount(settings, PS_APPROVAL_ABOVE, holds->above_wei);
    holds->limits = (ps_anomaly_limits){
        ps_setting_number(settings, PS_APPROVAL_HOUR_MINUTES),
        ps_setting_number(settings, PS_APPROVAL_TOTAL_FACTOR),
        ps_setting_number(settings, PS_APPROVAL_LEAP_BPS),
        fair_limit(settings, PS_APPROVAL_NEWCOMER_LEAP_BPS, &holds->rule, NEWCOMER_LEAP_BPS),
        fair_limit(settings, PS_APPROVAL_SHIFT_BPS, &holds->rule, SHIFT_BPS)};
    for (ps_slice rest = ps_slice_of(ps_setting_text(settings, PS_APPROVAL_APPROVERS)), item;
         ps_slice_split(&rest, ',', &item);)
        ps_address_parse(ps_trim(item), PS_APPEND(holds->approvers, holds->approver_count));
    holds->check = (ps_program){ps_setting_text(settings, PS_APPROVAL_COMMAND),
                                (unsigned)ps_setting_number(settings, PS_APPROVAL_TIMEOUT_SECONDS)};
    holds->settings_file_missing = !ps_has_settings_file(run);
    return PS_OK;
}

static uint64_t ceiling_of(const ps_settings *settings, ps_setting id) {
    mpz_t wei;
    mpz_init(wei);
    ps_setting_amount(settings, id, wei);
    uint64_t value = mpz_fits_slong_p(wei) ? mpz_get_ui(wei) : INT64_MAX;
    mpz_clear(wei);
    return value;
}

ps_send_options ps_configure_sending(const ps_settings *settings, const ps_hold_options *holds) {
    ps_signer signer = {rpc_options_for(settings, PS_SIGNER_RPC, "signer.rpc"),
                        ps_setting_text(settings, PS_SIGNER_COMMAND), ceiling_of(settings, PS_SIGNER_MAX_FEE),
                        ceiling_of(settings, PS_SIGNER_MAX_COST)};
    signer.rpc.timeout_seconds = (unsigned)ps_setting_number(settings, PS_SIGNER_TIMEOUT_SECONDS);
    return (ps_send_options){signer, ps_setting_number(settings, PS_SIGNER_WAIT_SECONDS),
                             ps_setting_number(settings, PS_SIGNER_STUCK_SECONDS), holds};
}

ps_night_options ps_configure_night(const ps_run_state *run, const ps_payout *payout,
                                    const ps_hold_options *holds) {
    const ps_settings *settings = &run->settings;
    return (ps_night_options){.first_epoch = ps_setting_text(settings, PS_NIGHTLY_FIRST_EPOCH),
                              .grace_seconds = ps_setting_number(settings, PS_NIGHTLY_GRACE_SECONDS),
                              .tail_minutes = ps_setting_number(settings, PS_NIGHTLY_TAIL_MINUTES),
                              .empty_days = ps_setting_number(settings, PS_NIGHTLY_EMPTY_DAYS),
                              .ready_file = ps_setting_text(settings, PS_NIGHTLY_READY_FILE),
                              .weights = ps_setting_text(settings, PS_NIGHTLY_WEIGHTS),
                              .decimal = ps_configure_decimal(settings),
                              .harvest = ps_setting_flag(settings, PS_NIGHTLY_HARVEST),
                              .claim = ps_setting_flag(settings, PS_NIGHTLY_CLAIM),
                              .audit = ps_setting_flag(settings, PS_OUTPUT_AUDIT),
                              .out = ps_option_or(run, PS_OPT_OUT, "out"),
                              .store_path = ps_store_option(run),
                              .notify = {ps_setting_text(settings, PS_NOTIFY_COMMAND),
                                         (unsigned)ps_setting_number(settings, PS_NOTIFY_TIMEOUT_SECONDS)},
                              .overdue_seconds = ps_setting_number(settings, PS_NOTIFY_OVERDUE_SECONDS),
                              .payout = payout,
                              .sending = ps_configure_sending(settings, holds)};
}
