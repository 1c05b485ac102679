/* Whether a frozen plan may be sent, by this run's settings. */
#ifndef PS_WORKFLOW_HOLDS_HOLDS_H
#define PS_WORKFLOW_HOLDS_HOLDS_H

#include "chain/signing/approval.h"
#include "cli/run.h"
#include "engine/plan/plan.h"
#include "engine/rule/settings.h"

/* Starts zeroed. */
typedef struct {
    ps_buffer reasons; /* Why it needs an approval; empty if it needs none. */
    bool approved;
    const char *void_because; /* Why the approval that it has does not count, or NULL. */
    ps_hash rule_digest;
} ps_verdict;

/* `rule` is the one that is set now. Free the reasons. */
ps_status ps_judge(ps_run_state *run, const ps_chain_state *chain, const ps_plan *plan, const ps_rule *rule,
                   ps_verdict *verdict, ps_error *error);
#define PS_HELD_MESSAGE "the plan is held"

/* PS_LATER, with the reasons and the remedy, for an epoch's plan that is held. */
ps_status ps_check_not_held(ps_run_state *run, const ps_chain_state *chain, uint32_t epoch,
                            const ps_rule *rule, ps_error *error);

ps_approval_terms ps_terms_of(const ps_plan *plan, int64_t deadline);
/* Whether the signature is by one of approval.approvers. */
bool ps_is_by_approver(const ps_run_state *run, const ps_approval_terms *terms, const uint8_t *signature,
                       ps_address *signer);

#endif
