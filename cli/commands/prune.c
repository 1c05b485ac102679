#include "cli/commands.h"
#include "store/records/chain_state.h"
#include "store/records/generations.h"
#include "workflow/chain/connection.h"

enum { MOST_DAYS = 100000 };

/* A state file tells nothing of finality, so there being settled has to do. */
static bool is_beyond_change(const ps_chain_state *chain, uint32_t epoch) {
    const ps_settlement *figures = ps_chain_state_settlement(chain, epoch);
    return ps_vault_is_settled(&chain->vault, epoch) && (!figures || figures->final);
}

static ps_status drop_old(ps_run_state *run, ps_chain_state *chain, int64_t keep_seconds, json_t *pruned,
                          ps_error *error) {
    PS_TRY(ps_store_align_chain_state(run->store, chain, error));
    for (size_t i = 0; i < chain->vault.settled_count; i++) {
        uint32_t epoch = chain->vault.settled_epochs[i];
        if (!ps_store_has_play(run->store, epoch) || !is_beyond_change(chain, epoch) ||
            ps_epoch_start(run->genesis, epoch + 1) + keep_seconds > chain->vault.timestamp)
            continue;
        ps_json_push(pruned, ps_json_count(epoch));
        if (ps_given(run, PS_OPT_DRY_RUN))
            continue;
        PS_TRY(ps_store_drop_play(run->store, epoch, true, error));
        PS_TRY(ps_journal(run, epoch, "pruned", error, "its minutes were dropped"));
    }
    return PS_OK;
}

static ps_status prune_locked(ps_run_state *run, ps_chain_state *chain, int64_t keep_seconds, json_t *pruned,
                              ps_error *error) {
    PS_TRY(ps_store_lock(run->store, NULL, error));
    PS_TRY(drop_old(run, chain, keep_seconds, pruned, error));
    return ps_record_chain_state(run, chain, error);
}

static ps_status prune(ps_run_state *run, ps_chain_state *chain, ps_error *error) {
    const char *asked = ps_option_or(run, PS_OPT_KEEP_DAYS, "90");
    uint64_t days;
    if (!ps_parse_u64(ps_slice_of(asked), &days) || days > MOST_DAYS)
        return ps_fail(error, PS_USAGE, "--keep-days must be a number from 0 to %d, not %s", MOST_DAYS,
                       ps_quoted(ps_slice_of(asked)).text);
    const int64_t keep_seconds = (int64_t)days * PS_EPOCH_SECONDS;
    const bool dry_run = ps_given(run, PS_OPT_DRY_RUN);
    json_t *pruned = json_array();
    ps_json_set(run->json, "pruned", pruned);
    ps_json_set(run->json, "dry_run", json_boolean(dry_run));
    PS_TRY(ps_open_store(run, !dry_run, error));
    PS_TRY(ps_chain_state_offline(run, chain, error));
    if (chain->origin == PS_FROM_NOWHERE)
        ps_advise(run, "no epoch is known to be settled. Run sync, or give --state FILE");
    if (dry_run || ps_store_commit_number(run->store) == 0)
        PS_TRY(drop_old(run, chain, keep_seconds, pruned, error));
    else
        PS_TRY(ps_store_finish(run->store, prune_locked(run, chain, keep_seconds, pruned, error), error));
    ps_say(run, "%s the minutes of %s. Those of unsettled epochs, and of the last %s, stay.\n",
           dry_run ? "Dry run: this would drop" : "Dropped",
           ps_counted(json_array_size(pruned), "epoch").text, ps_counted(days, "day").text);
    return PS_OK;
}

ps_status ps_command_prune(ps_run_state *run, ps_error *error) {
    return ps_with_chain_state(run, prune, error);
}
