/* Whether a frozen plan may be sent. This decides from facts alone, and reads nothing. */
#ifndef PS_WORKFLOW_HOLDS_VERDICT_H
#define PS_WORKFLOW_HOLDS_VERDICT_H

#include "chain/signing/approval.h"
#include "engine/plan/anomaly.h"
#include "engine/vault/epoch_record.h"

/* The approval.* settings, and the rule that is set now. */
typedef struct {
    ps_rule rule;
    bool first_plan;
    bool has_above;
    mpz_t above_wei;
    ps_anomaly_limits limits;
    ps_address *approvers;
    size_t approver_count;
    bool settings_file_missing; /* A likely cause of a rule that has changed. */
} ps_hold_options;

void ps_hold_options_init(ps_hold_options *options);
void ps_hold_options_free(ps_hold_options *options);

/* An earlier epoch with play. */
typedef struct {
    ps_plan play;  /* Its plan, or else only its ranking and its minutes. */
    bool accepted; /* It was approved or settled. */
} ps_earlier_epoch;

typedef struct {
    const ps_plan *plan;
    const ps_epoch_record *record;
    int64_t chain_time;
    const ps_earlier_epoch *earlier; /* The latest first. */
    size_t earlier_count;
} ps_hold_facts;

typedef enum {
    PS_APPROVAL_NONE,
    PS_APPROVAL_VALID,
    PS_APPROVAL_OF_OTHER_PLAN,
    PS_APPROVAL_EXPIRED,
    PS_APPROVAL_BY_STRANGER,
    PS_APPROVAL_UNDER_OTHER_RULE
} ps_approval_state;

typedef struct {
    ps_holds holds;
    ps_approval_state approval;
} ps_verdict;

/* Free the holds. */
ps_verdict ps_judge(const ps_hold_facts *facts, const ps_hold_options *options);

static inline bool ps_verdict_is_held(const ps_verdict *verdict) {
    return verdict->holds.count > 0 && verdict->approval != PS_APPROVAL_VALID;
}

ps_approval_terms ps_terms_of(const ps_plan *plan, int64_t deadline);
/* Whether the signature is by one of the approvers. */
bool ps_is_by_approver(const ps_hold_options *options, const ps_approval_terms *terms,
                       const uint8_t *signature, ps_address *signer);

#endif
