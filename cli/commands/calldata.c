#include "base/calendar.h"
#include "cli/commands.h"
#include "engine/vault/reward.h"
#include "workflow/chain/state.h"

/* One line of hex for each call, so that it can go straight into `cast send`. */
static void print_call(ps_run_state *run, json_t *details, ps_buffer *calldata) {
    ps_hex_add(&run->text, calldata->data, calldata->size);
    ps_say(run, "\n");
    ps_json_set(details, "data", ps_json_hex(calldata->data, calldata->size));
    if (!json_object_get(run->json, "calls"))
        ps_json_set(run->json, "calls", json_array());
    ps_json_push(json_object_get(run->json, "calls"), details);
    ps_buffer_free(calldata);
    run->is_answer = true;
}

ps_status ps_command_harvest(ps_run_state *run, ps_error *error) {
    (void)error;
    ps_buffer calldata = {0};
    ps_harvest_encode(&calldata);
    print_call(run, json_object(), &calldata);
    return PS_OK;
}

/* The settlements that --epoch leaves. */
static ps_status choose(ps_run_state *run, ps_chain_state *chain, size_t *first, size_t *end,
                        ps_error *error) {
    const ps_settlement *settlement;
    PS_TRY(ps_open_store(run, false, error));
    PS_TRY(ps_chain_state_latest(&run->session, chain, error));
    PS_TRY(ps_chain_state_require(chain, error));
    *first = 0;
    *end = chain->settlement_count;
    if (!ps_given(run, PS_OPT_EPOCH))
        return PS_OK;
    PS_TRY(ps_unswept_option(run, chain, &settlement, error));
    *first = (size_t)(settlement - chain->settlements);
    *end = *first + 1;
    return PS_OK;
}

static ps_status print_claims(ps_run_state *run, ps_chain_state *chain, ps_error *error) {
    size_t first, end;
    ps_owner owner;
    PS_TRY(ps_owner_option(run, &owner, error));
    PS_TRY(choose(run, chain, &first, &end, error));
    if (chain->vault.paused)
        ps_advise(run, "the vault is paused, so claims revert until it is unpaused");
    ps_rewards rewards = {0};
    ps_buffer calldata = {0};
    uint32_t epoch;
    for (; first < end; first++)
        ps_rewards_add_settlement(&rewards, &chain->settlements[first], &chain->vault, &owner);
    for (size_t at = 0; ps_rewards_next_claim(&rewards, &at, &epoch, &calldata);)
        print_call(run, json_pack("{sI}", "epoch", (json_int_t)epoch), &calldata);
    ps_rewards_free(&rewards);
    return run->text.size ? PS_OK : ps_fail(error, PS_NOTHING, "there is nothing to claim");
}

static ps_status print_sweeps(ps_run_state *run, ps_chain_state *chain, ps_error *error) {
    size_t first, end;
    PS_TRY(choose(run, chain, &first, &end, error));
    for (const ps_settlement *settlement = chain->settlements + first; first < end; first++, settlement++) {
        int64_t from = settlement->settled_at + PS_SWEEP_SECONDS;
        if (from > chain->vault.timestamp && ps_given(run, PS_OPT_EPOCH))
            return ps_fail(error, PS_REFUSED, "%s can be swept from %s, 90 days after its settlement",
                           ps_epoch_name(run, settlement->call.epoch).text, ps_time_text(from).text);
        if (from > chain->vault.timestamp || settlement->swept_at)
            continue;
        ps_buffer calldata = {0};
        ps_add_selector(&calldata, "sweepUnclaimed(uint256)");
        ps_add_word_u64(&calldata, settlement->call.epoch);
        print_call(run, json_pack("{sI}", "epoch", (json_int_t)settlement->call.epoch), &calldata);
    }
    return run->text.size ? PS_OK : ps_fail(error, PS_NOTHING, "no unswept epoch was settled 90 days ago");
}

ps_status ps_command_claim_calldata(ps_run_state *run, ps_error *error) {
    return ps_with_chain_state(run, print_claims, error);
}

ps_status ps_command_sweep(ps_run_state *run, ps_error *error) {
    return ps_with_chain_state(run, print_sweeps, error);
}
