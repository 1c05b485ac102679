/* Whether a frozen plan may be sent. This decides from facts alone, and reads nothing. */
#ifndef PS_WORKFLOW_HOLDS_VERDICT_H
#define PS_WORKFLOW_HOLDS_VERDICT_H

#include "base/program.h"
#include "chain/signing/approval.h"
#include "engine/plan/anomaly.h"
#include "engine/vault/epoch_record.h"
#include "store/records/watch.h"

/* The approval.* settings, and the rule that is set now. */
typedef struct {
    ps_rule rule;
    bool first_plan;
    bool has_above;
    mpz_t above_wei;
    ps_anomaly_limits limits;
    ps_address *approvers;
    size_t approver_count;
    ps_program check;           /* approval.command. */
    const char *out;            /* Where bundles are, or NULL for where each was written. */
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
    bool has_precedent; /* Some plan of this store's has been approved or settled. */
    ps_alarm_record alarm;
    bool check_failed;
} ps_hold_facts;

typedef enum {
    PS_APPROVAL_NONE,
    PS_APPROVAL_VALID,
    PS_APPROVAL_OF_OTHER_PLAN,
    PS_APPROVAL_EXPIRED,
    PS_APPROVAL_BY_STRANGER,
    PS_APPROVAL_UNDER_OTHER_RULE,
    PS_APPROVAL_BEFORE_FAILURE
} ps_approval_state;

typedef struct {
    ps_holds holds;
    ps_approval_state approval;
    bool check_failed;
    ps_phrase check_fault;
    ps_phrase reexported_file;
} ps_verdict;

/* Free the holds. */
ps_verdict ps_judge(const ps_hold_facts *facts, const ps_hold_options *options);

bool ps_verdict_is_held(const ps_verdict *verdict);

/* What an approval is given in the face of: the rule that is set, and whether approval.command fails. */
ps_hash ps_circumstances(const ps_rule *rule, bool check_failed);

ps_approval_terms ps_terms_of(const ps_plan *plan, const ps_approval *approval);

/* Whether the approval is for this plan, and by someone who may give one, however long ago. */
ps_approval_state ps_judge_signature(const ps_plan *plan, const ps_approval *approval,
                                     const ps_hold_options *options);
/* Whether the signature is by one of the approvers. */
bool ps_is_by_approver(const ps_hold_options *options, const ps_approval_terms *terms,
                       const uint8_t *signature, ps_address *signer);

#endif
