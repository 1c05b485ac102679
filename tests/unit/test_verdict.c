#include <stdlib.h>

#include "tests/support/unit.h"
#include "workflow/holds/verdict.h"

enum { NOW = 1000, USUAL_MINUTES = 100, MOST_DAYS = 12 };

typedef struct {
    bool first_plan;
    bool file_failed;
    bool cap_unmet;
    bool rule_changed;
    unsigned amount_wei; /* The limit is 10. */
    int64_t deadline; /* Of an approval, which was given under the plan's own rule unless `saw_new_rule`. */
    bool saw_new_rule;
    bool of_other_plan;
    bool needs_signature;
    bool unproven; /* No other plan has been approved or settled. */
    bool alarm;
    bool check_failed;
    bool saw_failure;
    /* One letter for each earlier day, the latest first: 'u' for usual play, 'f' for ten times as much, and
     * 'F' for that when it was accepted. */
    const char *history;
    bool farmed;
} situation;

#define HOLD(kind) (1U << PS_HOLD_##kind)

static const struct {
    situation given;
    unsigned holds;
    ps_approval_state approval;
} cases[] = {
    {{.amount_wei = 10}, 0, PS_APPROVAL_NONE},
    {{.amount_wei = 11}, HOLD(LARGE_AMOUNT), PS_APPROVAL_NONE},
    {{.first_plan = true, .file_failed = true}, HOLD(FIRST_PLAN) | HOLD(FILE_FAILED), PS_APPROVAL_NONE},
    {{.cap_unmet = true, .deadline = NOW}, HOLD(CAP_UNMET), PS_APPROVAL_VALID},
    {{.cap_unmet = true, .deadline = NOW - 1}, HOLD(CAP_UNMET), PS_APPROVAL_EXPIRED},
    {{.deadline = NOW, .of_other_plan = true}, 0, PS_APPROVAL_OF_OTHER_PLAN},
    {{.deadline = NOW, .needs_signature = true}, 0, PS_APPROVAL_BY_STRANGER},
    {{.rule_changed = true, .deadline = NOW}, HOLD(RULE_CHANGED), PS_APPROVAL_UNDER_OTHER_RULE},
    {{.rule_changed = true, .deadline = NOW, .saw_new_rule = true}, HOLD(RULE_CHANGED), PS_APPROVAL_VALID},
    {{.unproven = true}, HOLD(FIRST_PLAN), PS_APPROVAL_NONE},
    {{.alarm = true, .deadline = NOW}, HOLD(ALARM), PS_APPROVAL_VALID},
    {{.check_failed = true, .deadline = NOW}, HOLD(CHECK_FAILED), PS_APPROVAL_BEFORE_FAILURE},
    {{.check_failed = true, .deadline = NOW, .saw_failure = true}, HOLD(CHECK_FAILED), PS_APPROVAL_VALID},
    {{.history = "uuuuuuu"}, 0, PS_APPROVAL_NONE},
    {{.history = "uuuuuu", .farmed = true}, 0, PS_APPROVAL_NONE},
    {{.history = "uuuuuuu", .farmed = true}, HOLD(ODD_TOTAL), PS_APPROVAL_NONE},
    {{.history = "ffffuuuuuuu", .farmed = true}, HOLD(ODD_TOTAL), PS_APPROVAL_NONE},
    {{.history = "FFFFuuuuuuu", .farmed = true}, 0, PS_APPROVAL_NONE}};

static void play(ps_plan *plan, bool farmed) {
    ps_plan_init(plan);
    plan->players = 1;
    plan->minutes_by_hour[0] = farmed ? 10 * USUAL_MINUTES : USUAL_MINUTES;
}

static ps_verdict judge(const situation *given) {
    ps_plan plan;
    ps_hold_options options;
    ps_earlier_epoch earlier[MOST_DAYS];
    play(&plan, given->farmed);
    mpz_set_ui(plan.amount_wei, given->amount_wei);
    plan.ranking.cap_unmet = given->cap_unmet;
    ps_hold_options_init(&options);
    options.first_plan = options.has_above = true;
    mpz_set_ui(options.above_wei, 10);
    options.limits.total_factor = 3;
    options.rule.min_minutes = given->rule_changed;
    if (given->needs_signature)
        PS_APPEND(options.approvers, options.approver_count)->bytes[0] = 1;
    ps_epoch_record record = {.first_plan = given->first_plan, .notes.file_failed = given->file_failed};
    record.approval =
        (ps_approval){given->deadline, ps_plan_hash(&plan),
                      .rule_digest = ps_circumstances(given->saw_new_rule ? &options.rule : &plan.rule,
                                                      given->saw_failure)};
    record.approval.calldata_hash.bytes[0] ^= given->of_other_plan;
    ps_hold_facts facts = {.plan = &plan,
                           .record = &record,
                           .chain_time = NOW,
                           .earlier = earlier,
                           .has_precedent = !given->unproven,
                           .alarm.state = given->alarm,
                           .check_failed = given->check_failed};
    for (const char *day = given->history; day && *day; day++) {
        earlier[facts.earlier_count] = (ps_earlier_epoch){.accepted = *day != 'f'};
        play(&earlier[facts.earlier_count++].play, *day != 'u');
    }
    const ps_verdict verdict = ps_judge(&facts, &options);
    for (size_t i = 0; i < facts.earlier_count; i++)
        ps_plan_free(&earlier[i].play);
    ps_hold_options_free(&options);
    ps_plan_free(&plan);
    return verdict;
}

TEST(each_situation_has_its_holds) {
    for (size_t i = 0; i < PS_COUNT(cases); i++) {
        const ps_verdict verdict = judge(&cases[i].given);
        unsigned holds = 0;
        for (size_t j = 0; j < verdict.holds.count; j++)
            holds |= 1U << verdict.holds.items[j].kind;
        if (holds != cases[i].holds || verdict.approval != cases[i].approval)
            fail_msg("case %zu gives the holds %#x and the approval %d", i, holds, verdict.approval);
        assert_int_equal(ps_verdict_is_held(&verdict),
                         cases[i].given.alarm || (holds && cases[i].approval != PS_APPROVAL_VALID));
        free(verdict.holds.items);
    }
}

RUN_TESTS(CASE(each_situation_has_its_holds))
