#include <stdlib.h>

#include "cli/commands.h"
#include "output/site/site.h"
#include "store/records/chain_state.h"
#include "store/records/payments.h"
#include "workflow/chain/state.h"

enum { RECENT_DAYS = 31 };

static ps_status add_epoch(ps_store *store, const ps_chain_state *chain, ps_site *site, uint32_t epoch,
                           bool is_recent, ps_error *error) {
    ps_epoch_status epoch_status;
    ps_plan plan;
    ps_payments payments = {0};
    ps_site_day day = {&epoch_status, .payments = &payments, .is_recent = is_recent};
    ps_status status;
    ps_epoch_status_init(&epoch_status);
    ps_plan_init(&plan);
    PS_CHECK(ps_store_epoch_status(store, chain, epoch, &epoch_status, error));
    PS_CHECK(ps_store_payments(store, epoch, &payments, error));
    PS_CHECK(ps_store_settling_hash(store, epoch, &day.transaction, error));
    if (epoch_status.has_plan) {
        PS_CHECK(ps_store_plan(store, epoch, &plan, error));
        day.plan = &plan;
    }
    if (ps_epoch_status_call(&epoch_status))
        status = ps_site_add_day(site, day, error);
done:
    ps_payments_free(&payments);
    ps_plan_free(&plan);
    ps_epoch_status_free(&epoch_status);
    return status;
}

static ps_status report(ps_run_state *run, ps_chain_state *chain, ps_error *error) {
    const char *folder = ps_option_or(run, PS_OPT_OUT, "out");
    PS_TRY(ps_open_store(run, false, error));
    PS_TRY(ps_chain_state_offline(&run->session, chain, error));
    PS_TRY(ps_chain_state_require(chain, error));
    size_t count, changed = 0;
    uint32_t *epochs = ps_store_known_epochs(run->session.store, &chain->vault, &count);
    ps_ledger ledger;
    ps_site *site;
    ps_ledger_init(&ledger);
    ps_status status;
    PS_CHECK(ps_site_begin((ps_site_options){folder, chain, run->session.genesis,
                                             ps_setting_text(&run->settings, PS_SITE_RPC),
                                             ps_setting_text(&run->settings, PS_SITE_EXPLORER)},
                           &site, error));
    for (size_t i = 0; i < count; i++)
        PS_CHECK(add_epoch(run->session.store, chain, site, epochs[i], i + RECENT_DAYS >= count, error));
    PS_CHECK(ps_store_ledger(run->session.store, &chain->vault, &ledger, error));
    status = ps_site_finish(site, &ledger, &changed, error);
done:
    ps_site_free(site);
    ps_ledger_free(&ledger);
    free(epochs);
    PS_TRY(status);
    ps_say(run, "Wrote the site: %s changed. Open %s/index.html, or copy the folder to any static host.\n",
           ps_counted(changed, "file").text, folder);
    ps_json_set(run->json, "changed_files", ps_json_count(changed));
    ps_json_set(run->json, "site", ps_json_text(folder));
    return PS_OK;
}

ps_status ps_command_report(ps_run_state *run, ps_error *error) {
    return ps_with_chain_state(run, report, error);
}
