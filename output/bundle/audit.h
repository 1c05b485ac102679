/* audit.csv: each player's pairs without the player's id, from which anyone can recompute the weights. */
#ifndef PS_OUTPUT_BUNDLE_AUDIT_H
#define PS_OUTPUT_BUNDLE_AUDIT_H

#include "aggregate/tally_epoch.h"
#include "base/keccak.h"

typedef struct ps_audit ps_audit;

ps_audit *ps_audit_create(const ps_rule *rule);
/* For ps_tally_epoch. */
ps_pair_observer ps_audit_observer(ps_audit *audit);
/* Fills and finishes `out`, and returns its hash. Players are sorted by their pairs, so their order says
 * nothing of their ids. */
ps_hash ps_audit_write(ps_audit *audit, ps_spill *out);
void ps_audit_free(ps_audit *audit);

#endif
