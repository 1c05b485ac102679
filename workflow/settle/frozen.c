#include "workflow/settle/frozen.h"

#include "cli/settings/configure.h"
#include "store/records/plans.h"

ps_status ps_choose_frozen(ps_run_state *run, const ps_chain_state *chain, ps_plan *plan, ps_error *error) {
    uint32_t epoch = PS_NO_EPOCH;
    for (ps_key key = {.kind = PS_RECORD_PLAN}; epoch == PS_NO_EPOCH && ps_store_seek(run->store, &key);
         key.major++)
        epoch = ps_vault_is_settled(&chain->vault, (uint32_t)key.major) ? PS_NO_EPOCH : (uint32_t)key.major;
    for (ps_key key = {.kind = PS_RECORD_PLAN};
         ps_given(run, PS_OPT_CANCEL) && ps_store_seek(run->store, &key); key.major++) {
        ps_epoch_record epoch_record = {0};
        ps_status status = ps_store_epoch_record(run->store, (uint32_t)key.major, &epoch_record, error);
        if (ps_epoch_record_is_under_way(&epoch_record,
                                         ps_vault_is_settled(&chain->vault, (uint32_t)key.major)))
            epoch = (uint32_t)key.major;
        ps_epoch_record_free(&epoch_record);
        PS_TRY(status);
    }
    if (ps_given(run, PS_OPT_EPOCH))
        PS_TRY(ps_epoch_option(run, &epoch, error));
    if (epoch == PS_NO_EPOCH)
        return ps_fail(error, PS_NOTHING, "no frozen plan waits to be settled");
    if (!ps_store_has_plan(run->store, epoch))
        return ps_fail(error, PS_REFUSED, "%s has no frozen plan. Run settle first",
                       ps_epoch_name(run, epoch).text);
    return ps_store_plan(run->store, epoch, plan, error);
}

ps_status ps_with_frozen(ps_run_state *run,
                         ps_status (*work)(ps_run_state *, ps_chain_state *, ps_plan *, const ps_rule *,
                                           ps_error *),
                         ps_error *error) {
    ps_chain_state chain;
    ps_plan plan;
    ps_rule rule = {0};
    ps_chain_state_init(&chain);
    ps_plan_init(&plan);
    ps_status status = ps_configure_rule(&run->settings, &rule, error);
    if (status == PS_OK)
        status = work(run, &chain, &plan, &rule, error);
    ps_rule_free(&rule);
    ps_plan_free(&plan);
    ps_chain_state_free(&chain);
    return status;
}
