#include "cli/commands.h"
#include "store/records/generations.h"
#include "store/records/plans.h"

ps_status ps_command_forget(ps_run_state *run, ps_error *error) {
    uint32_t epoch;
    PS_TRY(ps_epoch_option(run, &epoch, error));
    PS_TRY(ps_open_store(run, true, error));
    ps_key sources = {PS_RECORD_SOURCES, epoch, 0};
    bool any = ps_store_seek(run->store, &sources) && sources.major == epoch;
    if (any)
        PS_TRY(ps_store_lock(run->store, NULL, error));
    if (ps_store_has_plan(run->store, epoch))
        return ps_fail(error, PS_REFUSED,
                       "%s has a frozen plan, which rests on those minutes. Run settle --discard --epoch %u "
                       "first; or, if it is settled, snapshot prune",
                       ps_epoch_name(run, epoch).text, epoch);
    if (any) {
        PS_TRY(ps_store_drop_play(run->store, epoch, false, error));
        PS_TRY(ps_journal(run, epoch, "forgotten", error, "its minutes and source records were dropped"));
        PS_TRY(ps_store_commit(run->store, error));
    }
    ps_say(run, any ? "Dropped the minutes and source records of %s.\n" : "The store has no play for %s.\n",
           ps_epoch_name(run, epoch).text);
    json_object_update_new(run->json, json_pack("{sI sb}", "epoch", (json_int_t)epoch, "forgotten", any));
    return PS_OK;
}
