#include "workflow/outbox/next_step.h"

static ps_send_action end_settled(const ps_send_facts *facts) {
    return facts->differs && facts->goal == PS_GOAL_SETTLE ? PS_END_OTHER_FIGURES : PS_END_DONE;
}

static ps_send_step after_receipt(const ps_send_facts *facts) {
    const bool settling = facts->goal == PS_GOAL_SETTLE, succeeded = facts->receipt.succeeded;
    if (succeeded && facts->receipt.kind == PS_TX_SETTLE) {
        if (!facts->settled)
            return (ps_send_step){PS_FATE_OPEN, PS_END_NODE_BEHIND};
        return (ps_send_step){PS_FATE_MINED, settling ? end_settled(facts) : PS_END_MINED_FIRST};
    }
    const ps_tx_fate fate = !succeeded                       ? PS_FATE_REVERTED
                            : facts->goal == PS_GOAL_HARVEST ? PS_FATE_HARVESTED
                                                             : PS_FATE_CANCELLED;
    if (facts->settled)
        return (ps_send_step){fate, end_settled(facts)};
    if (!succeeded && facts->goal != PS_GOAL_CANCEL)
        return (ps_send_step){fate, PS_END_REVERTED};
    /* Whoever cancelled it meant to replan, so this run does not send it anew. */
    return (ps_send_step){fate, settling ? PS_END_CANCELLED : PS_END_DONE};
}

/* A node may have dropped old receipts. The settlement itself then tells whose transaction it was. */
static ps_send_step without_receipt(const ps_send_facts *facts) {
    const bool settling = facts->goal == PS_GOAL_SETTLE;
    if (facts->figures_known && !facts->differs)
        return (ps_send_step){PS_FATE_MINED_UNSEEN, settling ? PS_END_DONE : PS_END_MINED_FIRST};
    if (facts->settled || !settling)
        return (ps_send_step){PS_FATE_SUPERSEDED, end_settled(facts)};
    return (ps_send_step){PS_FATE_SUPERSEDED, facts->out_of_time ? PS_END_NOT_MINED : PS_SEND_SETTLE};
}

ps_send_step ps_next_step(const ps_send_facts *facts) {
    if (facts->settled && !facts->under_way)
        return (ps_send_step){PS_FATE_OPEN, end_settled(facts)};
    if (facts->goal == PS_GOAL_SETTLE && !facts->has_plan)
        return (ps_send_step){PS_FATE_OPEN, PS_END_NO_PLAN};
    if (facts->under_way && facts->nonce_spent)
        return facts->receipt.found ? after_receipt(facts) : without_receipt(facts);
    if (facts->out_of_time)
        return (ps_send_step){PS_FATE_OPEN, PS_END_NOT_MINED};
    /* A cancellation is seen through, and a plan that someone else has settled has only its nonce left to
     * spend. */
    const bool settling = facts->goal == PS_GOAL_SETTLE && !facts->settled &&
                          (!facts->under_way || facts->last_kind == PS_TX_SETTLE);
    return (ps_send_step){PS_FATE_OPEN, settling ? PS_SEND_SETTLE : PS_SEND_HARVEST};
}
