#include "cli/commands.h"
#include "store/integrity.h"

static ps_status check(ps_run_state *run, ps_chain_state *chain, ps_error *error) {
    ps_checked checked;
    PS_TRY(ps_store_check(run->session.store, &checked, error));
    ps_say(run, "%s and %s match their checksums.\n", ps_counted(checked.records, "record").text,
           ps_counted(checked.blocks, "block").text);
    ps_say(run, "Plans that add up: %zu. Of those, recounted from their minutes: %zu.\n", checked.plans,
           checked.recounted_plans);
    json_object_update_new(run->json,
                           json_pack("{so so so so}", "records", ps_json_count(checked.records), "blocks",
                                     ps_json_count(checked.blocks), "plans", ps_json_count(checked.plans),
                                     "recounted_plans", ps_json_count(checked.recounted_plans)));
    PS_TRY(ps_store_chain_state(run->session.store, chain, error));
    PS_TRY(ps_store_check_ledger(run->session.store, chain, error));
    ps_say(run, chain->origin == PS_FROM_NOWHERE ? "There is no ledger yet.\n" : "The ledger adds up.\n");
    return PS_OK;
}

ps_status ps_command_check(ps_run_state *run, ps_error *error) {
    PS_TRY(ps_open_store(run, false, error));
    if (ps_store_commit_number(run->session.store) == 0)
        ps_alarm(run, "there is no store in %s, so nothing is checked", ps_store_option(run));
    return ps_with_chain_state(run, check, error);
}
