#ifndef PLAYSHARE_OUTPUT_SITE_SITE_H
#define PLAYSHARE_OUTPUT_SITE_SITE_H

/* The static site for builders: data/ has its figures as JSON, and view/ has what its pages load. */

#include "engine/plan/plan.h"
#include "engine/vault/epoch_status.h"
#include "engine/vault/payments.h"

typedef struct ps_site ps_site;

/* Borrows everything. Texts are empty where unset. */
typedef struct {
    const char *folder;
    const ps_chain_state *chain;
    int64_t genesis;
    const char *public_rpc;
    const char *explorer;
} ps_site_options;

typedef struct {
    const ps_epoch_status *status;
    const ps_plan *plan; /* NULL where the store has none. */
    const ps_payments *payments;
    ps_hash transaction; /* That settled it, or zeros. */
    bool is_recent;      /* It can then be checked from disk without choosing files. */
} ps_site_day;

/* Free the site even after a failure. */
ps_status ps_site_begin(ps_site_options options, ps_site **site, ps_error *error);
/* Days come in order. */
ps_status ps_site_add_day(ps_site *site, ps_site_day facts, ps_error *error);
ps_status ps_site_finish(ps_site *site, const ps_ledger *ledger, size_t *changed_files, ps_error *error);
void ps_site_free(ps_site *site);

#endif
