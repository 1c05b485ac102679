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
    /* The claim that a harvest was to replace came first, so the harvest is still to do. */
    if (facts->receipt.kind == PS_TX_CLAIM && (succeeded || facts->goal == PS_GOAL_HARVEST))
        return (ps_send_step){succeeded ? PS_FATE_CLAIMED : PS_FATE_REVERTED,
                              facts->goal == PS_GOAL_HARVEST ? PS_SEND_HARVEST : PS_END_DONE};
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
    /* It may have been cancelled, and must then not be sent anew. */
    if (facts->receipt.unknown)
        return (ps_send_step){PS_FATE_OPEN, PS_END_INDEXING};
    return (ps_send_step){PS_FATE_SUPERSEDED, facts->out_of_time ? PS_END_NOT_MINED : PS_SEND_SETTLE};
}

static ps_send_action after_retirement(const ps_send_facts *facts) {
    if (facts->settled || facts->goal == PS_GOAL_CANCEL || facts->goal == PS_GOAL_CLAIM)
        return end_settled(facts);
    if (facts->goal == PS_GOAL_HARVEST)
        return PS_SEND_HARVEST;
    return facts->last_kind == PS_TX_SETTLE ? PS_SEND_SETTLE : PS_END_CANCELLED;
}

ps_send_step ps_next_step(const ps_send_facts *facts) {
    if (facts->settled && !facts->under_way)
        return (ps_send_step){PS_FATE_OPEN, end_settled(facts)};
    if (facts->goal == PS_GOAL_SETTLE && !facts->has_plan)
        return (ps_send_step){PS_FATE_OPEN, PS_END_NO_PLAN};
    if (facts->under_way && facts->nonce_spent)
        return facts->receipt.found ? after_receipt(facts) : without_receipt(facts);
    if (facts->sender_retired)
        return (ps_send_step){PS_FATE_SUPERSEDED, after_retirement(facts)};
    if (facts->out_of_time)
        return (ps_send_step){PS_FATE_OPEN, PS_END_NOT_MINED};
    if (facts->goal == PS_GOAL_CLAIM)
        return (ps_send_step){PS_FATE_OPEN, PS_SEND_CLAIM};
    /* A cancellation is seen through, and a plan that someone else has settled has only its nonce left to
     * spend. */
    const bool settling = facts->goal == PS_GOAL_SETTLE && !facts->settled &&
                          (!facts->under_way || facts->last_kind == PS_TX_SETTLE);
    return (ps_send_step){PS_FATE_OPEN, settling ? PS_SEND_SETTLE : PS_SEND_HARVEST};
}

ps_pricing ps_choose_pricing(const ps_price_facts *facts) {
    if (facts->answer == PS_BROADCAST_UNDERPRICED || (facts->answer == PS_BROADCAST_KNOWN && facts->stuck))
        return PS_PRICE_OUTBID;
    /* A higher fee is no cure for an empty purse. */
    if (facts->answer == PS_BROADCAST_NO_FUNDS)
        return PS_PRICE_KEEP;
    const uint64_t enough_wei = facts->base_fee_wei + (facts->stuck ? facts->base_fee_wei / 4 : 0);
    return facts->max_fee_wei < enough_wei ? PS_PRICE_FOLLOW : PS_PRICE_KEEP;
}
