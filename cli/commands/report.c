#include <stdlib.h>

#include "cli/commands.h"
#include "cli/connection.h"
#include "output/site/site.h"

static ps_status add_epoch(ps_run_state *run, const ps_view *view, ps_site *site, uint32_t epoch,
                           ps_error *error) {
    ps_book book;
    ps_plan plan;
    ps_book_init(&book);
    ps_plan_init(&plan);
    ps_status status = ps_store_book(run->store, view, epoch, &book, error);
    if (status == PS_OK && book.has_plan)
        status = ps_store_plan(run->store, epoch, &plan, error);
    if (status == PS_OK && ps_book_call(&book))
        status = ps_site_add_epoch(site, &book, book.has_plan ? &plan : NULL, error);
    ps_plan_free(&plan);
    ps_book_free(&book);
    return status;
}

static ps_status report(ps_run_state *run, ps_view *view, ps_error *error) {
    const char *folder = ps_option_or(run, PS_OPT_OUT, "out");
    PS_TRY(ps_open_store(run, false, error));
    PS_TRY(ps_view_offline(run, view, error));
    PS_TRY(ps_view_require(view, error));
    size_t count;
    uint32_t *epochs = ps_books_epochs(run->store, &view->vault, &count);
    ps_ledger ledger;
    ps_site *site;
    ps_ledger_init(&ledger);
    ps_status status = ps_site_begin(folder, view, run->genesis, &site, error);
    for (size_t i = 0; i < count && status == PS_OK; i++)
        status = add_epoch(run, view, site, epochs[i], error);
    status = status == PS_OK ? ps_store_ledger(run->store, &view->vault, &ledger, error) : status;
    status = status == PS_OK ? ps_site_finish(site, &ledger, error) : status;
    ps_site_free(site);
    ps_ledger_free(&ledger);
    free(epochs);
    PS_TRY(status);
    ps_say(run, "Wrote the site. Open %s/index.html, or copy the folder to any static host.\n", folder);
    ps_json_set(run->json, "site", ps_json_text(folder));
    return PS_OK;
}

ps_status ps_command_report(ps_run_state *run, ps_error *error) {
    return ps_with_view(run, report, error);
}
