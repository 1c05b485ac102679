/* Reads a bundle's tables back, for `verify`. These readers need not be strict about form: the bundle is
 * written again from what they find, and must come out the same. Faults are PS_FAILED, and name the line. */
#ifndef PS_OUTPUT_VERIFY_RECOUNT_H
#define PS_OUTPUT_VERIFY_RECOUNT_H

#include "engine/plan/plan.h"
#include "output/bundle/audit.h"

/* Tallies audit.csv by the rule, checking each reason that needs no player's id. `audit` sees each player
 * again. */
ps_status ps_recount_audit(ps_slice text, const ps_rule *rule, const ps_vault *vault,
                           size_t most_unregistered, ps_audit *audit, ps_tally *tally, ps_error *error);

/* Takes games.csv's scores, players and minutes on trust. Fills an empty ranking. */
ps_status ps_recount_games(ps_slice text, ps_ranking *scores, ps_error *error);

#endif
