/* What is doubtful about a plan that is valid. */
#ifndef PS_WORKFLOW_SETTLE_ADVICE_H
#define PS_WORKFLOW_SETTLE_ADVICE_H

#include "engine/minutes/source.h"
#include "engine/plan/plan.h"
#include "store/store.h"

/* Starts zeroed. */
typedef struct {
    uint64_t rows_by_hour[PS_EPOCH_HOURS];
    uint64_t late_files;      /* That a plan which was frozen before leaves out. */
    uint32_t *starved_epochs; /* Finished ones with play, for which a new plan leaves no money. The caller
                                 frees the list. */
    size_t starved_count;
} ps_advice;

ps_status ps_find_advice(ps_store *store, const ps_plan *plan, const ps_sources *staged, bool was_frozen,
                         ps_advice *advice, ps_error *error);

#endif
