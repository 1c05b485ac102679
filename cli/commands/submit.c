#include "cli/commands.h"
#include "cli/frozen.h"
#include "cli/settings/workflows.h"
#include "store/records/chain_state.h"
#include "workflow/chain/connection.h"
#include "workflow/chain/state.h"
#include "workflow/outbox/outbox.h"
#include "workflow/outbox/safe.h"
#include "workflow/outbox/sender.h"

static ps_status act(ps_run_state *run, ps_chain_state *chain, const ps_plan *plan,
                     const ps_hold_options *holds, ps_epoch_status *epoch_status, ps_error *error) {
    PS_TRY(ps_store_epoch_status(run->session.store, chain, plan->epoch, epoch_status, error));
    const char *batch = ps_option_or(run, PS_OPT_SAFE, NULL);
    if (batch) {
        PS_TRY(ps_hand_to_safe(&run->session, chain, plan, holds, batch, error));
        ps_say(run, "Wrote %s, to import into Safe's Transaction Builder.\n", batch);
        return PS_OK;
    }
    const ps_send_options options = ps_configure_sending(&run->settings, holds);
    if (!ps_given(run, PS_OPT_CANCEL))
        return ps_send(&run->session, chain, PS_GOAL_SETTLE, plan->epoch, &options, error);
    if (!ps_epoch_record_is_under_way(&epoch_status->epoch_record, epoch_status->stage >= PS_STAGE_SETTLED))
        return ps_fail(error, PS_REFUSED,
                       "it has no transaction that may still be mined, so there is nothing to cancel");
    return ps_send(&run->session, chain, PS_GOAL_CANCEL, plan->epoch, &options, error);
}

/* A harvest or a claim has no epoch to name it by. It is seen through, or given up if its sender has retired.
 */
static ps_status cancel_errand(ps_run_state *run, ps_chain_state *chain, const ps_hold_options *holds,
                               bool *any, ps_error *error) {
    ps_outbox outbox;
    PS_TRY(ps_outbox_read(run->session.store, &chain->vault, &outbox, error));
    *any = outbox.count == 1 && outbox.items[0].epoch == PS_NO_EPOCH;
    free(outbox.items);
    if (!*any)
        return PS_OK;
    const ps_send_options options = ps_configure_sending(&run->settings, holds);
    PS_TRY(ps_sync_store(&run->session, chain, error));
    PS_TRY(ps_send(&run->session, chain, PS_GOAL_CANCEL, PS_NO_EPOCH, &options, error));
    ps_say(run, "The harvest or claim is no longer under way.\n");
    return PS_OK;
}

static ps_status submit(ps_run_state *run, ps_chain_state *chain, ps_plan *plan, const ps_hold_options *holds,
                        ps_error *error) {
    bool safe = ps_given(run, PS_OPT_SAFE);
    if (safe ? ps_given(run, PS_OPT_CANCEL) : !ps_has_signer(run))
        return ps_fail(error, PS_USAGE,
                       safe ? "give --safe or --cancel, not both"
                            : "set signer.rpc or signer.command, or give --safe FILE");
    PS_TRY(ps_lock_run(run, error));
    PS_TRY(ps_open_store(run, true, error));
    PS_TRY(ps_chain_state_offline(&run->session, chain, error));
    bool was_errand = false;
    if (ps_given(run, PS_OPT_CANCEL) && !ps_given(run, PS_OPT_EPOCH))
        PS_TRY(cancel_errand(run, chain, holds, &was_errand, error));
    if (was_errand)
        return PS_OK;
    /* Before the sync, so that a run after a crash takes up the epoch that was under way. */
    PS_TRY(ps_choose_frozen(run, chain, plan, error));
    if (!safe || ps_has_node(&run->session))
        PS_TRY(ps_sync_store(&run->session, chain, error));
    ps_epoch_status epoch_status;
    ps_epoch_status_init(&epoch_status);
    ps_status status = act(run, chain, plan, holds, &epoch_status, error);
    if (status == PS_OK)
        status = ps_store_epoch_status(run->session.store, chain, plan->epoch, &epoch_status, error);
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
