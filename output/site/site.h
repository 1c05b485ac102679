/* The static site for builders. Each piece of data is written twice: as JSON, and as a script, since a page
 * that is opened from disk may load scripts but may not fetch. */
#ifndef PS_OUTPUT_SITE_SITE_H
#define PS_OUTPUT_SITE_SITE_H

#include "engine/plan/plan.h"
#include "engine/vault/epoch_status.h"

typedef struct ps_site ps_site;

/* Borrows both. Free the site even after a failure. */
ps_status ps_site_begin(const char *folder, const ps_chain_state *chain, int64_t genesis, ps_site **site,
                        ps_error *error);
/* Epochs come in order. `plan` is NULL where the store has none. */
ps_status ps_site_add_epoch(ps_site *site, const ps_epoch_status *epoch_status, const ps_plan *plan,
                            ps_error *error);
ps_status ps_site_finish(ps_site *site, const ps_ledger *ledger, ps_error *error);
void ps_site_free(ps_site *site);

#endif
