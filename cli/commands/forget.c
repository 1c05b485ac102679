#include "cli/commands.h"
#include "workflow/upkeep.h"

ps_status ps_command_forget(ps_run_state *run, ps_error *error) {
    uint32_t epoch;
    PS_TRY(ps_epoch_option(run, &epoch, error));
    PS_TRY(ps_open_store(run, true, error));

    bool any;
    PS_TRY(ps_forget(&run->session, epoch, &any, error));
    ps_say(run, any ? "Dropped the minutes and source records of %s.\n" : "The store has no play for %s.\n",
           ps_epoch_name(run, epoch).text);
    json_object_update_new(run->json, json_pack("{sI sb}", "epoch", (json_int_t)epoch, "forgotten", any));
    return PS_OK;
}
