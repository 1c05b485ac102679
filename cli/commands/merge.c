#include "cli/commands.h"
#include "cli/settings/configure.h"
#include "store/snapshot.h"
#include "workflow/intake.h"

static ps_status add_file(ps_run_state *run, const char *path, ps_staged *all, ps_error *error) {
    ps_staged one = {0};
    ps_status status = ps_snapshot_read(path, run->session.genesis, &one, error);
    if (status == PS_OK)
        ps_staged_absorb(all, &one, ps_configure_budget(&run->settings));
    ps_staged_free(&one);
    return status;
}

ps_status ps_command_merge(ps_run_state *run, ps_error *error) {
    PS_TRY(ps_open_store(run, true, error));
    ps_staged all = {.seed = ps_store_seed(run->session.store)};
    ps_status status = PS_OK;
    for (size_t i = 0; i < run->arguments.word_count && status == PS_OK; i++)
        status = add_file(run, run->arguments.words[i], &all, error);
    if (status == PS_OK) {
        ps_staged_compact(&all);
        status = ps_commit_staged(&run->session, &all, error);
    }
    ps_staged_free(&all);
    PS_TRY(status);
    ps_say(run, "Merged %s into %s.\n", ps_counted(run->arguments.word_count, "snapshot").text,
           ps_store_option(run));
    ps_json_set(run->json, "snapshots", ps_json_count(run->arguments.word_count));
    return PS_OK;
}
