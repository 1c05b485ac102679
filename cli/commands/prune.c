#include <stdlib.h>

#include "base/calendar.h"
#include "cli/commands.h"
#include "workflow/chain/state.h"
#include "workflow/upkeep.h"

enum { MOST_DAYS = 100000 };

static ps_status prune(ps_run_state *run, ps_chain_state *chain, ps_error *error) {
    const char *asked = ps_option_or(run, PS_OPT_KEEP_DAYS, "90");
    uint64_t days;
    if (!ps_parse_u64(ps_slice_of(asked), &days) || days > MOST_DAYS)
        return ps_fail(error, PS_USAGE, "--keep-days must be a number from 0 to %d, not %s", MOST_DAYS,
                       ps_quoted(ps_slice_of(asked)).text);

    const bool dry_run = ps_given(run, PS_OPT_DRY_RUN);
    json_t *pruned = json_array();
    ps_json_set(run->json, "pruned", pruned);
    ps_json_set(run->json, "dry_run", json_boolean(dry_run));
    PS_TRY(ps_open_store(run, !dry_run, error));
    PS_TRY(ps_chain_state_offline(&run->session, chain, error));
    if (chain->origin == PS_FROM_NOWHERE)
        ps_advise(run, "no epoch is known to be settled. Run sync, or give --state FILE");
    ps_pruning pruning = {(int64_t)days * PS_EPOCH_SECONDS, .dry_run = dry_run};
    const ps_status status = ps_prune(&run->session, chain, &pruning, error);
    for (size_t i = 0; i < pruning.count; i++)
        ps_json_push(pruned, ps_json_count(pruning.epochs[i]));
    free(pruning.epochs);
    PS_TRY(status);
    ps_say(run, "%s the minutes of %s. Those of unsettled epochs, and of the last %s, stay.\n",
           dry_run ? "Dry run: this would drop" : "Dropped",
           ps_counted(json_array_size(pruned), "epoch").text, ps_counted(days, "day").text);
    return PS_OK;
}

ps_status ps_command_prune(ps_run_state *run, ps_error *error) {
    return ps_with_chain_state(run, prune, error);
}
