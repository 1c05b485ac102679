#include <stdlib.h>

#include "cli/commands.h"
#include "store/records/plans.h"
#include "store/snapshot.h"

ps_status ps_command_export(ps_run_state *run, ps_error *error) {
    const char *path = run->arguments.words[0];
    uint32_t chosen = 0;
    size_t count = 1;
    if (ps_given(run, PS_OPT_EPOCH))
        PS_TRY(ps_epoch_option(run, &chosen, error));
    PS_TRY(ps_open_store(run, false, error));
    uint32_t *all = ps_given(run, PS_OPT_EPOCH) ? NULL : ps_store_epochs(run->session.store, &count);
    ps_status status = ps_snapshot_export(run->session.store, all ? all : &chosen, &count, path, error);
    free(all);
    PS_TRY(status);
    if (count == 0)
        ps_advise(run, "the store has no play to export, or it was pruned, so the snapshot is empty");
    ps_say(run, "Wrote the play of %s to %s. It holds players' ids.\n", ps_counted(count, "epoch").text,
           path);
    json_object_update_new(run->json,
                           json_pack("{so so}", "path", ps_json_text(path), "epochs", ps_json_count(count)));
    return PS_OK;
}
