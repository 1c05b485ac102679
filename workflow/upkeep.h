/* Drops minutes from the store. */
#ifndef PS_WORKFLOW_UPKEEP_H
#define PS_WORKFLOW_UPKEEP_H

#include "workflow/session.h"

typedef struct {
    int64_t keep_seconds;
    bool dry_run;
    uint32_t *epochs; /* Those that were pruned. The caller frees the list. */
    size_t count;
} ps_pruning;

/* Drops the minutes of settled epochs that ended more than `keep_seconds` ago, and keeps their plans. */
ps_status ps_prune(ps_session *session, ps_chain_state *chain, ps_pruning *pruning, ps_error *error);

/* Drops the minutes and source records of an epoch without a plan, or with an unsent one that a re-export
 * holds, which goes too. `any` says whether it had some. */
ps_status ps_forget(ps_session *session, uint32_t epoch, bool *any, ps_error *error);

#endif
