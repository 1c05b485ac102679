#include "base/files.h"
#include "cli/commands.h"
#include "engine/plan/planner.h"
#include "output/safe.h"
#include "store/records/chain_state.h"
#include "workflow/chain/connection.h"
#include "workflow/holds/holds.h"
#include "workflow/outbox/sender.h"
#include "workflow/settle/frozen.h"

static ps_status mark_for_safe(ps_run_state *run, const ps_chain_state *chain, const ps_plan *plan,
                               ps_epoch_status *epoch_status, ps_error *error) {
    bool moved;
    PS_TRY(ps_store_lock(run->store, &moved, error));
    if (moved)
        return ps_fail(error, PS_LATER, "the store has changed in the meantime. Try again");
    PS_TRY(ps_store_epoch_status(run->store, chain, plan->epoch, epoch_status, error));
    if (epoch_status->epoch_record.attempt_count > 0)
        return ps_fail(error, PS_REFUSED,
                       "a transaction for it may still be mined. Run submit --cancel first");
    epoch_status->epoch_record.with_safe = true;
    ps_store_set_epoch_record(run->store, plan->epoch, &epoch_status->epoch_record);
    return ps_journal(run, plan->epoch, "exported", error, "%s as a batch for a Safe",
                      ps_hash_text(ps_plan_hash(plan)).text);
}

static ps_status hand_to_safe(ps_run_state *run, const ps_chain_state *chain, const ps_plan *plan,
                              const ps_rule *rule, ps_epoch_status *epoch_status, ps_error *error) {
    const char *path = ps_option_or(run, PS_OPT_SAFE, "");
    ps_address sender;
    uint64_t gas;
    PS_TRY(ps_plan_check_epoch(&chain->vault, run->genesis, plan->epoch, error));
    PS_TRY(ps_check_not_held(run, chain, plan->epoch, rule, error));
    if (ps_has_node(run))
        PS_TRY(ps_find_operator(run, &sender, error));
    ps_buffer bytes = {0};
    ps_plan_calldata(plan, &bytes);
    ps_status status =
        ps_has_node(run) ? ps_node_simulate(&run->node, sender, ps_buffer_slice(&bytes), &gas, error) : PS_OK;
    /* The mark comes first: a batch that the store does not know of is the danger. */
    if (status == PS_OK)
        status = ps_store_finish(run->store, mark_for_safe(run, chain, plan, epoch_status, error), error);
    ps_buffer_clear(&bytes);
    ps_write_safe_batch(plan, &bytes);
    if (status == PS_OK)
        status = ps_file_replace(path, ps_buffer_slice(&bytes), error);
    ps_buffer_free(&bytes);
    if (status == PS_OK)
        ps_say(run, "Wrote %s, to import into Safe's Transaction Builder.\n", path);
    return status;
}

static ps_status act(ps_run_state *run, ps_chain_state *chain, const ps_plan *plan, const ps_rule *rule,
                     ps_epoch_status *epoch_status, ps_error *error) {
    PS_TRY(ps_store_epoch_status(run->store, chain, plan->epoch, epoch_status, error));
    if (ps_given(run, PS_OPT_SAFE))
        return hand_to_safe(run, chain, plan, rule, epoch_status, error);
    if (!ps_given(run, PS_OPT_CANCEL))
        return ps_send_plan(run, chain, plan->epoch, rule, error);
    if (!ps_epoch_record_is_under_way(&epoch_status->epoch_record, epoch_status->stage >= PS_STAGE_SETTLED))
        return ps_fail(error, PS_REFUSED,
                       "it has no transaction that may still be mined, so there is nothing to cancel");
    return ps_send_harvest(run, chain, plan->epoch, error);
}

static ps_status submit(ps_run_state *run, ps_chain_state *chain, ps_plan *plan, const ps_rule *rule,
                        ps_error *error) {
    bool safe = ps_given(run, PS_OPT_SAFE);
    if (safe ? ps_given(run, PS_OPT_CANCEL) : !ps_has_signer(run))
        return ps_fail(error, PS_USAGE,
                       safe ? "give --safe or --cancel, not both"
                            : "set signer.rpc or signer.command, or give --safe FILE");
    PS_TRY(ps_lock_run(run, error));
    PS_TRY(ps_open_store(run, true, error));
    PS_TRY(ps_chain_state_offline(run, chain, error));
    /* Before the sync, so that a run after a crash takes up the epoch that was under way. */
    PS_TRY(ps_choose_frozen(run, chain, plan, error));
    if (!safe || ps_has_node(run))
        PS_TRY(ps_sync_store(run, chain, error));
    ps_epoch_status epoch_status;
    ps_epoch_status_init(&epoch_status);
    ps_status status = act(run, chain, plan, rule, &epoch_status, error);
    if (status == PS_OK)
        status = ps_store_epoch_status(run->store, chain, plan->epoch, &epoch_status, error);
    if (status == PS_OK) {
        ps_say(run, "%s%s is %s.\n", ps_given(run, PS_OPT_CANCEL) ? "The transaction is cancelled, and " : "",
               ps_epoch_name(run, plan->epoch).text, ps_stage_name(epoch_status.stage));
        json_object_update_new(run->json, json_pack("{sI ss}", "epoch", (json_int_t)plan->epoch, "status",
                                                    ps_stage_name(epoch_status.stage)));
    } else {
        ps_error_locate(error, "%s", ps_epoch_name(run, plan->epoch).text);
    }
    ps_epoch_status_free(&epoch_status);
    return status;
}

ps_status ps_command_submit(ps_run_state *run, ps_error *error) {
    return ps_with_frozen(run, submit, error);
}
