#include "cli/frozen.h"

#include <stdlib.h>

#include "cli/settings/workflows.h"
#include "store/records/plans.h"
#include "workflow/outbox/outbox.h"
#include "workflow/settle/frozen.h"

ps_status ps_choose_frozen(ps_run_state *run, const ps_chain_state *chain, ps_plan *plan, ps_error *error) {
    uint32_t epoch = ps_first_unsettled_plan(run->session.store, &chain->vault);
    if (ps_given(run, PS_OPT_CANCEL)) {
        ps_outbox outbox;
        PS_TRY(ps_outbox_read(run->session.store, &chain->vault, &outbox, error));
        for (size_t i = 0; i < outbox.count; i++)
            epoch =
                ps_store_has_plan(run->session.store, outbox.items[i].epoch) ? outbox.items[i].epoch : epoch;
        free(outbox.items);
    }
    if (ps_given(run, PS_OPT_EPOCH))
        PS_TRY(ps_epoch_option(run, &epoch, error));
    if (epoch == PS_NO_EPOCH)
        return ps_fail(error, PS_NOTHING, "no frozen plan waits to be settled");
    if (!ps_store_has_plan(run->session.store, epoch))
        return ps_fail(error, PS_REFUSED, "%s has no frozen plan. Run settle first",
                       ps_epoch_name(run, epoch).text);
    return ps_store_plan(run->session.store, epoch, plan, error);
}

ps_status ps_with_frozen(ps_run_state *run,
                         ps_status (*work)(ps_run_state *, ps_chain_state *, ps_plan *,
                                           const ps_hold_options *, ps_error *),
                         ps_error *error) {
    ps_chain_state chain;
    ps_plan plan;
    ps_hold_options holds;
    ps_hold_options_init(&holds);
    ps_chain_state_init(&chain);
    ps_plan_init(&plan);
    ps_status status = ps_configure_holds(run, &holds, error);
    if (status == PS_OK)
        status = work(run, &chain, &plan, &holds, error);
    ps_hold_options_free(&holds);
    ps_plan_free(&plan);
    ps_chain_state_free(&chain);
    return status;
}
