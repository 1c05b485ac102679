/* The way from minutes played to wei, for one game in one plan. `explain` and the site both show this. */
#ifndef PS_OUTPUT_EXPLAIN_H
#define PS_OUTPUT_EXPLAIN_H

#include "base/json.h"
#include "engine/plan/plan.h"

/* "lines" are [step, key, points, pairs], and their points add up to "weight". Then come "rank", "share",
 * "remainder" (of the division by the total weight), and for an unpaid game "left_out" and "short_by", the
 * points that it lacked. */
json_t *ps_explain_json(const ps_plan *plan, const ps_ranked_game *game, const ps_ranked_game *last_paid);
/* The last game above the cut, or NULL where there was room for more. */
const ps_ranked_game *ps_last_at_cut(const ps_plan *plan);

/* The wording for each line's key, with the rule's own numbers unless that is NULL. It includes every reason
 * to leave a game out.
 */
json_t *ps_explain_labels(const ps_rule *rule);

#endif
