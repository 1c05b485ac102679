#include "store/backup.h"
#include "cli/commands.h"
#include "store/integrity.h"
#include "store/lmdb/folder.h"

ps_status ps_command_backup(ps_run_state *run, ps_error *error) {
    const char *folder = run->arguments.words[0];
    bool occupied;
    PS_TRY(ps_folder_has_data(folder, &occupied, error));
    if (occupied && !ps_given(run, PS_OPT_FORCE))
        return ps_fail(error, PS_USAGE, "%s holds a store already. Name another folder, or add --force",
                       folder);
    PS_TRY(ps_open_store(run, false, error));
    if (ps_store_commit_number(run->session.store) == 0)
        return ps_fail(error, PS_FAILED, "there is no store in %s to back up. Check --store",
                       ps_store_option(run));
    /* A damaged store must never replace a good backup. */
    ps_checked checked;
    PS_TRY(ps_store_check(run->session.store, &checked, error));
    PS_TRY(ps_store_back_up(run->session.store, folder, error));
    ps_say(run, "Checked %s, and copied it to %s: %s and %s.\n", ps_store_option(run), folder,
           ps_counted(checked.plans, "plan").text, ps_counted(checked.blocks, "block").text);
    json_object_update_new(run->json, json_pack("{so so}", "path", ps_json_text(folder), "commit",
                                                ps_json_count(ps_store_commit_number(run->session.store))));
    return PS_OK;
}
