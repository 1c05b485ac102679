/* manifest.json, apart from the hashes of the other files. */
#ifndef PS_OUTPUT_BUNDLE_MANIFEST_H
#define PS_OUTPUT_BUNDLE_MANIFEST_H

#include "base/json.h"
#include "engine/plan/plan.h"

enum { PS_CLASSIC_BUNDLE_FORMAT = 1, PS_FAIR_BUNDLE_FORMAT = 2 };

json_t *ps_manifest_json(const ps_plan *plan);
json_t *ps_ledger_json(const ps_ledger *ledger);
/* {"before": ..., "after": ...}. */
json_t *ps_plan_ledger_json(const ps_plan *plan);
json_t *ps_rule_json(const ps_rule *rule);
/* What step 4b found. Null for a plan that has no such step. */
json_t *ps_newcomers_json(const ps_plan *plan);
json_t *ps_hours_json(const uint64_t by_hour[PS_EPOCH_HOURS]);

#endif
