#include "workflow/outbox/safe.h"

#include "base/files.h"
#include "engine/plan/planner.h"
#include "output/safe.h"
#include "store/records/plans.h"
#include "workflow/chain/connection.h"
#include "workflow/holds/holds.h"

static ps_status mark_for_safe(ps_session *session, const ps_plan *plan, ps_error *error) {
    ps_epoch_record record = {0};
    ps_status status;
    bool moved;
    PS_CHECK(ps_store_lock(session->store, &moved, error));
    if (moved)
        PS_CHECK(ps_fail(error, PS_LATER, "the store has changed in the meantime. Try again"));
    PS_CHECK(ps_store_epoch_record(session->store, plan->epoch, &record, error));
    if (record.attempt_count > 0)
        PS_CHECK(
            ps_fail(error, PS_REFUSED, "a transaction for it may still be mined. Run submit --cancel first"));
    record.with_safe = true;
    ps_store_set_epoch_record(session->store, plan->epoch, &record);
    status = ps_journal(session, plan->epoch, "exported", error, "%s as a batch for a Safe",
                        ps_hash_text(ps_plan_hash(plan)).text);
done:
    ps_epoch_record_free(&record);
    return ps_store_finish(session->store, status, error);
}

ps_status ps_hand_to_safe(ps_session *session, const ps_chain_state *chain, const ps_plan *plan,
                          const ps_hold_options *holds, const char *path, ps_error *error) {
    ps_buffer calldata = {0}, batch = {0};
    ps_status status;
    PS_CHECK(ps_plan_check_epoch(&chain->vault, session->genesis, plan->epoch, error));
    PS_CHECK(ps_check_not_held(session->store, &chain->vault, plan->epoch, holds, error));
    if (ps_has_node(session)) {
        ps_address sender;
        uint64_t gas;
        ps_plan_calldata(plan, &calldata);
        PS_CHECK(ps_find_operator(session, &sender, error));
        PS_CHECK(ps_node_simulate(&session->node, sender, ps_buffer_slice(&calldata), &gas, error));
    }
    /* The mark comes first: a batch that the store does not know of is the danger. */
    PS_CHECK(mark_for_safe(session, plan, error));
    ps_write_safe_batch(plan, &batch);
    status = ps_file_replace(path, ps_buffer_slice(&batch), error);
done:
    ps_buffer_free(&calldata);
    ps_buffer_free(&batch);
    return status;
}
