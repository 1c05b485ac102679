/* Makes, freezes and writes one epoch's plan, for `settle` and `nightly`. */
#ifndef PS_WORKFLOW_SETTLE_PLANNING_H
#define PS_WORKFLOW_SETTLE_PLANNING_H

#include "aggregate/staged.h"
#include "engine/plan/planner.h"
#include "output/bundle/bundle.h"
#include "workflow/session.h"
#include "workflow/settle/advice.h"

typedef struct ps_planning {
    /* What is asked for. */
    ps_request request;
    ps_chain_state *chain;
    ps_staged *staged;
    const char *out;
    bool replan;
    bool dry_run;
    bool audit;          /* Write audit.csv. */
    bool withdrawn;      /* The batch that went to a Safe has been withdrawn there. */
    ps_plan_notes notes; /* All but the folder. */
    bool unsimulated;
    bool unattended; /* A skipped epoch is then left alone. */

    /* What came of it. */
    ps_plan plan;
    bool was_frozen;
    bool replaced;
    uint64_t gas; /* 0 without a simulation. */
    ps_bundle bundle;
    ps_standings standings; /* Of a new plan. */
    ps_advice advice;
} ps_planning;

/* Takes over nothing. Set what is asked for afterwards. */
void ps_planning_init(ps_planning *planning);
void ps_planning_free(ps_planning *planning);

/* On success, and unless it is a dry run, the vault state, what is staged and the plan are stored, and the
 * bundle is in place. Otherwise nothing is stored. */
ps_status ps_planning_run(ps_session *session, ps_planning *planning, ps_error *error);

#endif
