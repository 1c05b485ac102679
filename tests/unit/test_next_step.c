#include "tests/support/unit.h"
#include "workflow/outbox/next_step.h"

#define SETTLE .goal = PS_GOAL_SETTLE, .has_plan = true
#define CANCEL .goal = PS_GOAL_CANCEL, .has_plan = true
#define HARVEST .goal = PS_GOAL_HARVEST
#define CLAIM .goal = PS_GOAL_CLAIM
#define WAITING(kind) .under_way = true, .last_kind = PS_TX_##kind
#define SPENT .under_way = true, .nonce_spent = true
#define RECEIPT(what, ok) SPENT, .receipt = {.found = true, .succeeded = (ok), .kind = PS_TX_##what}
#define AS_PLANNED .settled = true, .figures_known = true
#define OTHERWISE AS_PLANNED, .differs = true

static const struct {
    ps_send_facts facts;
    ps_send_step step;
} cases[] = {{{SETTLE}, {PS_FATE_OPEN, PS_SEND_SETTLE}},
             {{.goal = PS_GOAL_SETTLE}, {PS_FATE_OPEN, PS_END_NO_PLAN}},
             {{SETTLE, WAITING(SETTLE)}, {PS_FATE_OPEN, PS_SEND_SETTLE}},
             {{SETTLE, WAITING(HARVEST)}, {PS_FATE_OPEN, PS_SEND_HARVEST}},
             {{SETTLE, WAITING(SETTLE), .out_of_time = true}, {PS_FATE_OPEN, PS_END_NOT_MINED}},
             {{SETTLE, WAITING(SETTLE), AS_PLANNED}, {PS_FATE_OPEN, PS_SEND_HARVEST}},
             {{SETTLE, AS_PLANNED}, {PS_FATE_OPEN, PS_END_DONE}},
             {{SETTLE, OTHERWISE}, {PS_FATE_OPEN, PS_END_OTHER_FIGURES}},
             {{SETTLE, RECEIPT(SETTLE, true), AS_PLANNED}, {PS_FATE_MINED, PS_END_DONE}},
             {{SETTLE, RECEIPT(SETTLE, true)}, {PS_FATE_OPEN, PS_END_NODE_BEHIND}},
             {{SETTLE, RECEIPT(SETTLE, false)}, {PS_FATE_REVERTED, PS_END_REVERTED}},
             {{SETTLE, RECEIPT(SETTLE, false), OTHERWISE}, {PS_FATE_REVERTED, PS_END_OTHER_FIGURES}},
             {{SETTLE, RECEIPT(HARVEST, true)}, {PS_FATE_CANCELLED, PS_END_CANCELLED}},
             {{SETTLE, SPENT}, {PS_FATE_SUPERSEDED, PS_SEND_SETTLE}},
             {{SETTLE, SPENT, AS_PLANNED}, {PS_FATE_MINED_UNSEEN, PS_END_DONE}},
             {{SETTLE, SPENT, OTHERWISE}, {PS_FATE_SUPERSEDED, PS_END_OTHER_FIGURES}},
             {{CANCEL, WAITING(SETTLE)}, {PS_FATE_OPEN, PS_SEND_HARVEST}},
             {{CANCEL, RECEIPT(HARVEST, true)}, {PS_FATE_CANCELLED, PS_END_DONE}},
             {{CANCEL, RECEIPT(HARVEST, false)}, {PS_FATE_REVERTED, PS_END_DONE}},
             {{CANCEL, RECEIPT(SETTLE, true), AS_PLANNED}, {PS_FATE_MINED, PS_END_MINED_FIRST}},
             {{CANCEL, SPENT, AS_PLANNED}, {PS_FATE_MINED_UNSEEN, PS_END_MINED_FIRST}},
             {{CANCEL, SPENT}, {PS_FATE_SUPERSEDED, PS_END_DONE}},
             {{SETTLE, SPENT, .receipt.unknown = true}, {PS_FATE_OPEN, PS_END_INDEXING}},
             {{SETTLE, SPENT, AS_PLANNED, .receipt.unknown = true}, {PS_FATE_MINED_UNSEEN, PS_END_DONE}},
             {{SETTLE, WAITING(SETTLE), .sender_retired = true}, {PS_FATE_SUPERSEDED, PS_SEND_SETTLE}},
             {{SETTLE, WAITING(HARVEST), .sender_retired = true}, {PS_FATE_SUPERSEDED, PS_END_CANCELLED}},
             {{CANCEL, WAITING(HARVEST), .sender_retired = true}, {PS_FATE_SUPERSEDED, PS_END_DONE}},
             {{CLAIM}, {PS_FATE_OPEN, PS_SEND_CLAIM}},
             {{CLAIM, WAITING(CLAIM), .out_of_time = true}, {PS_FATE_OPEN, PS_END_NOT_MINED}},
             {{CLAIM, WAITING(CLAIM), .sender_retired = true}, {PS_FATE_SUPERSEDED, PS_END_DONE}},
             {{CLAIM, RECEIPT(CLAIM, true)}, {PS_FATE_CLAIMED, PS_END_DONE}},
             {{CLAIM, RECEIPT(CLAIM, false)}, {PS_FATE_REVERTED, PS_END_REVERTED}},
             {{CANCEL, WAITING(CLAIM)}, {PS_FATE_OPEN, PS_SEND_HARVEST}},
             {{HARVEST, RECEIPT(CLAIM, true)}, {PS_FATE_CLAIMED, PS_SEND_HARVEST}},
             {{HARVEST}, {PS_FATE_OPEN, PS_SEND_HARVEST}},
             {{HARVEST, RECEIPT(HARVEST, true)}, {PS_FATE_HARVESTED, PS_END_DONE}},
             {{HARVEST, RECEIPT(HARVEST, false)}, {PS_FATE_REVERTED, PS_END_REVERTED}}};

TEST(each_case_has_its_step) {
    for (size_t i = 0; i < PS_COUNT(cases); i++) {
        const ps_send_step step = ps_next_step(&cases[i].facts);
        if (step.fate != cases[i].step.fate || step.action != cases[i].step.action)
            fail_msg("case %zu gives the fate %d and the action %d", i, step.fate, step.action);
    }
}

TEST(no_facts_at_all_lead_to_a_second_settlement) {
    for (unsigned bits = 0; bits < 4 << 11; bits++) {
        const ps_send_facts facts = {
            bits >> 11,    bits & 1,  bits & 2,
            bits & 4,      bits & 8,  bits & 16,
            bits >> 5 & 1, bits & 64, {bits & 128, bits & 256, .kind = bits >> 9 & 1},
            bits & 1024,   false};
        const ps_send_step step = ps_next_step(&facts);
        if (step.action == PS_SEND_SETTLE)
            assert_true(facts.goal == PS_GOAL_SETTLE && facts.has_plan && !facts.settled);
        /* Attempts are dropped only once none of them can be mined. */
        if (step.fate != PS_FATE_OPEN)
            assert_true(facts.under_way && facts.nonce_spent);
    }
}

TEST(a_fee_rises_only_where_that_helps) {
    static const struct {
        ps_price_facts facts;
        ps_pricing pricing;
    } prices[] = {{{PS_BROADCAST_TAKEN, true, 200, 100}, PS_PRICE_KEEP},
                  {{PS_BROADCAST_OTHER, true, 200, 100}, PS_PRICE_KEEP},
                  {{PS_BROADCAST_OTHER, false, 200, 201}, PS_PRICE_FOLLOW},
                  {{PS_BROADCAST_TAKEN, true, 200, 190}, PS_PRICE_FOLLOW},
                  {{PS_BROADCAST_NO_FUNDS, true, 200, 300}, PS_PRICE_KEEP},
                  {{PS_BROADCAST_KNOWN, false, 200, 100}, PS_PRICE_KEEP},
                  {{PS_BROADCAST_KNOWN, true, 200, 100}, PS_PRICE_OUTBID},
                  {{PS_BROADCAST_UNDERPRICED, false, 200, 100}, PS_PRICE_OUTBID}};
    for (size_t i = 0; i < PS_COUNT(prices); i++)
        assert_int_equal(ps_choose_pricing(&prices[i].facts), prices[i].pricing);
}

RUN_TESTS(CASE(a_fee_rises_only_where_that_helps), CASE(each_case_has_its_step),
          CASE(no_facts_at_all_lead_to_a_second_settlement))
