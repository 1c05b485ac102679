#include "workflow/holds/reasons.h"

#include <inttypes.h>
#include <string.h>

static void add_rule_changes(ps_buffer *out, const ps_plan *plan, const ps_hold_options *options) {
    ps_buffer changes = {0};
    ps_rule_differences(&plan->rule, &options->rule, &changes);
    ps_buffer_printf(out, "its rule is no longer the one that is set (%s%s)", changes.data + strlen("; "),
                     options->settings_file_missing ? "; no settings file was found, so is --config missing?"
                                                    : "");
    ps_buffer_free(&changes);
}

static void add_empty_hours(ps_buffer *out, uint32_t hours) {
    for (uint32_t left = hours; left; left &= left - 1)
        ps_buffer_printf(out, "%s%d", left == hours ? "there is no play in hour " : ", ",
                         __builtin_ctz(left));
    ps_buffer_add_text(out, ", which the last seven epochs all filled (approval.hour_minutes)");
}

void ps_add_reexport_reason(ps_buffer *out, const char *file, uint32_t epoch) {
    ps_buffer_printf(out,
                     "%s has changed, and lacks play that is stored from before. To read the epoch again "
                     "from the files as they are now, run: playshare snapshot forget --epoch %u",
                     file, epoch);
}

static void add_reason(ps_buffer *out, ps_hold hold, const ps_verdict *verdict, const ps_plan *plan,
                       const ps_hold_options *options) {
    switch (hold.kind) {
    case PS_HOLD_FIRST_PLAN:
        ps_buffer_add_text(out, "it is this store's first plan, or no plan has been approved or settled yet "
                                "(approval.first_plan)");
        break;
    case PS_HOLD_ALARM:
        ps_buffer_printf(out,
                         "epoch %u was not settled as this store planned, and that alarm stands until "
                         "approve --acknowledge --epoch %u",
                         hold.subject, hold.subject);
        break;
    case PS_HOLD_CHECK_FAILED:
        ps_buffer_printf(out, "approval.command did not pass it (%s)", verdict->check_fault.text);
        break;
    case PS_HOLD_REEXPORTED:
        ps_add_reexport_reason(out, verdict->reexported_file.text, plan->epoch);
        break;
    case PS_HOLD_ENDS_EARLY:
        ps_buffer_printf(out,
                         "its telemetry may end early: the last %u minutes have %s, where %s are usual "
                         "(nightly.tail_minutes)",
                         hold.subject, ps_counted(hold.found, "player").text, ps_grouped(hold.usual).text);
        break;
    case PS_HOLD_LARGE_AMOUNT:
        ps_buffer_printf(out, "its %s ETH are above approval.above", ps_eth_text(plan->amount_wei).text);
        break;
    case PS_HOLD_CAP_UNMET:
        ps_buffer_add_text(out, "rule.max_share_bps cannot be met");
        break;
    case PS_HOLD_FILE_FAILED:
        ps_buffer_add_text(out, "a telemetry file failed when it was made");
        break;
    case PS_HOLD_RULE_CHANGED:
        add_rule_changes(out, plan, options);
        break;
    case PS_HOLD_EMPTY_HOURS:
        add_empty_hours(out, hold.subject);
        break;
    case PS_HOLD_ODD_TOTAL:
        ps_buffer_printf(out, "its %s of play are far %s the recent %s (approval.total_factor)",
                         ps_counted(hold.found, "minute").text, hold.found < hold.usual ? "below" : "above",
                         ps_grouped(hold.usual).text);
        break;
    case PS_HOLD_NEWCOMERS:
        ps_buffer_printf(out,
                         "newcomers have %" PRIu64 "%% of the points, where %" PRIu64
                         "%% is usual (approval.newcomer_leap_bps)",
                         hold.found / 100, hold.usual / 100);
        break;
    case PS_HOLD_SHIFT:
        ps_buffer_printf(
            out,
            "%" PRIu64 "%% of the day moves to games beyond their highest recent shares (approval.shift_bps)",
            hold.found / 100);
        break;
    case PS_HOLD_LEAP:
        ps_buffer_printf(out,
                         "game %" PRIu32 "'s share leaps to %" PRIu64 "%%, from %" PRIu64
                         "%% at most (approval.leap_bps)",
                         hold.subject, hold.found / 100, hold.usual / 100);
        break;
    }
}

void ps_add_hold_reasons(ps_buffer *out, const ps_verdict *verdict, const ps_plan *plan,
                         const ps_hold_options *options) {
    for (size_t i = 0; i < verdict->holds.count; i++) {
        ps_buffer_add_text(out, i ? "; " : "");
        add_reason(out, verdict->holds.items[i], verdict, plan, options);
    }
}

const char *ps_approval_state_text(ps_approval_state state) {
    static const char *const texts[] = {
        [PS_APPROVAL_VALID] = "is valid",
        [PS_APPROVAL_OF_OTHER_PLAN] = "is for another plan",
        [PS_APPROVAL_EXPIRED] = "has expired",
        [PS_APPROVAL_BY_STRANGER] = "is not signed by one of approval.approvers",
        [PS_APPROVAL_UNDER_OTHER_RULE] = "was given under another rule than is set now",
        [PS_APPROVAL_BEFORE_FAILURE] = "was given before approval.command failed"};
    return texts[state];
}
