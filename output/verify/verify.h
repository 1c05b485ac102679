/* Checks a bundle from its own files alone: it makes the plan again, and every file must come out the same.
 */
#ifndef PS_OUTPUT_VERIFY_VERIFY_H
#define PS_OUTPUT_VERIFY_VERIFY_H

#include "engine/plan/plan.h"

/* Fills an initialised plan. `audited` says whether the weights were recomputed from audit.csv. Any fault is
 * PS_FAILED. */
ps_status ps_bundle_verify(const char *folder, ps_plan *plan, bool *audited, ps_error *error);

#endif
