/* What to do next about a transaction. This decides from facts alone, and reads nothing. */
#ifndef PS_WORKFLOW_OUTBOX_NEXT_STEP_H
#define PS_WORKFLOW_OUTBOX_NEXT_STEP_H

#include "base/keccak.h"
#include "chain/node.h"
#include "engine/plan/call.h"

typedef enum {
    PS_GOAL_SETTLE,
    PS_GOAL_CANCEL, /* Spend the nonce of an epoch's transaction on a harvest(), unless that transaction is
                       mined first. */
    PS_GOAL_HARVEST,
    PS_GOAL_CLAIM
} ps_send_goal;

typedef struct {
    bool found;
    bool succeeded;
    ps_tx_kind kind;
    uint64_t block;
    ps_hash hash;
    bool unknown; /* The node is still indexing, so it may yet find one. */
} ps_receipt;

typedef struct {
    ps_send_goal goal;
    bool has_plan;
    bool settled;
    bool figures_known; /* The settlement's, which only a node gives. */
    bool differs;       /* They are not the plan's. */
    bool under_way;     /* An attempt may still be mined. The next three are about the attempts. */
    ps_tx_kind last_kind;
    bool nonce_spent;
    ps_receipt receipt;
    bool out_of_time;
    bool sender_retired; /* The attempts are a former operator's, and can settle nothing any more. */
} ps_send_facts;

/* What became of the attempts. */
typedef enum {
    PS_FATE_OPEN,
    PS_FATE_MINED,
    PS_FATE_MINED_UNSEEN, /* The node has no receipt, but the settlement is the plan's. */
    PS_FATE_REVERTED,
    PS_FATE_HARVESTED,
    PS_FATE_CLAIMED,
    PS_FATE_CANCELLED,
    PS_FATE_SUPERSEDED /* Some other transaction took the nonce. */
} ps_tx_fate;

typedef enum {
    PS_SEND_SETTLE,
    PS_SEND_HARVEST,
    PS_SEND_CLAIM,
    PS_END_DONE,
    PS_END_NO_PLAN,
    PS_END_OTHER_FIGURES,
    PS_END_NODE_BEHIND, /* It has the receipt, but not the settlement. */
    PS_END_INDEXING,
    PS_END_MINED_FIRST,
    PS_END_REVERTED,
    PS_END_CANCELLED,
    PS_END_NOT_MINED
} ps_send_action;

/* Store the fate, and then take the action. */
typedef struct {
    ps_tx_fate fate;
    ps_send_action action;
} ps_send_step;

ps_send_step ps_next_step(const ps_send_facts *facts);

/* How to price a new attempt at the same call. */
typedef enum {
    PS_PRICE_KEEP,   /* The last attempt is as good as any. */
    PS_PRICE_AFRESH, /* From the base fee. */
    PS_PRICE_FOLLOW, /* Likewise, since that has moved up. */
    PS_PRICE_OUTBID  /* Above the attempts in a mempool. */
} ps_pricing;

typedef struct {
    ps_broadcast_answer answer; /* To the last attempt, just now. */
    bool stuck;                 /* It was signed long enough ago. */
    uint64_t max_fee_wei;
    uint64_t base_fee_wei;
} ps_price_facts;

/* A sequencer without a mempool takes a transaction or refuses it, so there a higher fee helps only where the
 * base fee has risen. */
ps_pricing ps_choose_pricing(const ps_price_facts *facts);

#endif
