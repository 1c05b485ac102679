#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "cli/commands.h"
#include "cli/frozen.h"
#include "cli/render/summary.h"
#include "workflow/chain/connection.h"
#include "workflow/chain/state.h"
#include "workflow/chain/watch.h"
#include "workflow/holds/holds.h"
#include "workflow/holds/reasons.h"

enum { SHOWN_GAMES = 20 };

static ps_status read_terms(const ps_run_state *run, const ps_chain_state *chain, ps_approval *approval,
                            ps_error *error) {
    ps_slice signature = ps_slice_of(ps_option_or(run, PS_OPT_SIGNATURE, ""));
    uint64_t deadline =
        (uint64_t)chain->vault.timestamp + ps_setting_number(&run->settings, PS_APPROVAL_VALID_SECONDS);
    if (ps_given(run, PS_OPT_DEADLINE) &&
        (!ps_parse_u64(ps_slice_of(ps_option_or(run, PS_OPT_DEADLINE, "")), &deadline) ||
         deadline > UINT64_C(1) << 40))
        return ps_fail(error, PS_USAGE, "--deadline must be a time in Unix seconds");
    approval->deadline = (int64_t)deadline;
    if (signature.size &&
        (signature.size != 2 + 2 * PS_SIGNATURE_BYTES || !ps_slice_starts(signature, "0x") ||
         !ps_hex_decode(signature.data + 2, PS_SIGNATURE_BYTES, approval->signature)))
        return ps_fail(error, PS_USAGE, "--signature must be 0x and 130 hex digits");
    if (signature.size &&
        !(ps_given(run, PS_OPT_DEADLINE) && ps_setting_given(&run->settings, PS_APPROVAL_APPROVERS)))
        return ps_fail(error, PS_USAGE,
                       "--signature needs the --deadline that was signed, and approval.approvers");
    if (approval->deadline < chain->vault.timestamp)
        return ps_fail(error, PS_REFUSED, "the approval expired at %s. Get a new one",
                       ps_time_text(approval->deadline).text);
    return PS_OK;
}

static ps_status show(ps_run_state *run, const ps_chain_state *chain, const ps_plan *plan,
                      const ps_hold_options *holds, ps_approval *approval, ps_error *error) {
    ps_verdict verdict;
    ps_buffer reasons = {0};
    const ps_status status = ps_judge_stored(run->session.store, &chain->vault, plan, holds, &verdict, error);
    const ps_phrase hash = ps_hash_text(ps_plan_hash(plan));
    ps_add_hold_reasons(&reasons, &verdict, plan, holds);
    approval->rule_digest = ps_circumstances(&holds->rule, verdict.check_failed);
    if (verdict.holds.count && verdict.holds.items[0].kind == PS_HOLD_ALARM)
        ps_alarm(run, "no approval lifts the alarm for epoch %u", verdict.holds.items[0].subject);
    ps_summarise_plan(run, plan, SHOWN_GAMES);
    ps_say(run, "\nCalldata hash: %s\n%s%s.\n", hash.text,
           reasons.size ? "It is held because " : "Nothing holds it", ps_buffer_text(&reasons));
    if (verdict.approval != PS_APPROVAL_NONE)
        ps_say(run, "It has an approval, which %s.\n", ps_approval_state_text(verdict.approval));
    json_object_update_new(run->json, json_pack("{ss so sb}", "calldata_hash", hash.text, "held_because",
                                                reasons.size ? ps_json_text(reasons.data) : json_null(),
                                                "approved", verdict.approval == PS_APPROVAL_VALID));
    ps_buffer_free(&reasons);
    free(verdict.holds.items);
    return status;
}

static ps_status ask_for_signature(ps_run_state *run, const ps_approval_terms *terms, ps_error *error) {
    const char *path = ps_option_or(run, PS_OPT_TYPED_DATA, NULL);
    ps_buffer text = {0};
    ps_json_add(&text, ps_approval_typed_data(terms), false);
    ps_json_set(run->json, "typed_data", ps_approval_typed_data(terms));
    ps_say(run,
           "\nAn approver signs this typed data, in a wallet or with: cast wallet sign --data --from-file "
           "FILE\n%s",
           text.data);
    ps_say(run, "Then: playshare approve --epoch %" PRIu32 " --deadline %" PRId64 " --signature 0x...\n",
           terms->epoch, terms->deadline);
    ps_status status = path ? ps_file_replace(path, ps_buffer_slice(&text), error) : PS_OK;
    ps_buffer_free(&text);
    run->is_answer = true;
    return status != PS_OK || path || ps_given(run, PS_OPT_DRY_RUN)
               ? status
               : ps_fail(error, PS_LATER, "the approval awaits an approver's signature");
}

static ps_status approve(ps_run_state *run, ps_chain_state *chain, ps_plan *plan,
                         const ps_hold_options *holds, ps_error *error) {
    ps_approval approval = {0};
    ps_address signer;
    bool signed_only = ps_setting_given(&run->settings, PS_APPROVAL_APPROVERS);
    PS_TRY(ps_open_store(run, !ps_given(run, PS_OPT_DRY_RUN), error));
    PS_TRY(ps_chain_state_latest(&run->session, chain, error));
    PS_TRY(ps_choose_frozen(run, chain, plan, error));
    if (ps_vault_is_settled(&chain->vault, plan->epoch))
        return ps_fail(error, PS_REFUSED, "%s is already settled", ps_epoch_name(run, plan->epoch).text);
    PS_TRY(read_terms(run, chain, &approval, error));
    PS_TRY(show(run, chain, plan, holds, &approval, error));
    approval.calldata_hash = ps_plan_hash(plan);
    ps_approval_terms terms = ps_terms_of(plan, &approval);
    if ((signed_only || ps_given(run, PS_OPT_TYPED_DATA)) && !ps_given(run, PS_OPT_SIGNATURE))
        return ask_for_signature(run, &terms, error);
    if (signed_only && !ps_is_by_approver(holds, &terms, approval.signature, &signer))
        return ps_fail(
            error, PS_REFUSED,
            "the signature is not by one of approval.approvers, or not for this plan, deadline and rule");
    if (ps_given(run, PS_OPT_DRY_RUN))
        return PS_OK;
    PS_TRY(ps_record_approval(&run->session, plan->epoch, &approval,
                              signed_only ? ps_address_text(signer).text : "a local user", error));
    ps_say(run, "Approved until %s, by the chain's clock.\n", ps_time_text(approval.deadline).text);
    json_object_update_new(run->json,
                           json_pack("{sb sI}", "approved", true, "deadline", (json_int_t)approval.deadline));
    return PS_OK;
}

static ps_status acknowledge(ps_run_state *run, ps_chain_state *chain, ps_error *error) {
    const bool dry_run = ps_given(run, PS_OPT_DRY_RUN);
    uint32_t epoch;
    PS_TRY(ps_epoch_option(run, &epoch, error));
    PS_TRY(ps_open_store(run, !dry_run, error));
    /* The settlement may be one that the store has yet to see. */
    if (!dry_run && ps_has_node(&run->session) &&
        !ps_store_has(run->session.store, (ps_key){PS_RECORD_ALARM, epoch, 0}))
        PS_TRY(ps_sync_store(&run->session, chain, error));
    PS_TRY(ps_acknowledge(&run->session, epoch, dry_run, error));
    ps_say(run,
           dry_run ? "Dry run: this would acknowledge the alarm for %s.\n"
                   : "The alarm for %s is acknowledged, and holds no plan any more.\n",
           ps_epoch_name(run, epoch).text);
    json_object_update_new(run->json,
                           json_pack("{sI sb}", "epoch", (json_int_t)epoch, "acknowledged", !dry_run));
    return PS_OK;
}

ps_status ps_command_approve(ps_run_state *run, ps_error *error) {
    return ps_given(run, PS_OPT_ACKNOWLEDGE) ? ps_with_chain_state(run, acknowledge, error)
                                             : ps_with_frozen(run, approve, error);
}
