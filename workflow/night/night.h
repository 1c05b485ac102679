/* One unattended run: sync, ingest what is new, then plan and send every epoch that is due. */
#ifndef PS_WORKFLOW_NIGHT_NIGHT_H
#define PS_WORKFLOW_NIGHT_NIGHT_H

#include "engine/plan/ledger.h"
#include "store/records/incidents.h"
#include "workflow/intake.h"
#include "workflow/night/due.h"
#include "workflow/outbox/sender.h"

/* Borrows everything. Texts are empty where unset. */
typedef struct {
    const char *first_epoch;
    uint64_t grace_seconds;
    uint64_t tail_minutes;
    uint64_t empty_days;
    const char *ready_file;
    const char *weights;
    ps_decimal_mark decimal;
    bool harvest;
    bool claim;
    mpz_srcptr min_share_wei;
    bool audit;
    const char *out;
    const char *store_path;
    const ps_payout *payout;
    ps_send_options sending;
    ps_program notify;
    uint64_t overdue_seconds;
} ps_night_options;

typedef struct ps_night {
    ps_session *session;
    ps_night_options options;
    ps_intake *intake;

    /* What came of it. */
    ps_chain_state chain;
    ps_row_counts counts;
    size_t files_read;
    size_t files_failed;
    ps_epoch_range range; /* Zeroed if the run ended before it was known. */
    uint32_t epochs_behind;

    ps_error worst;     /* The most serious thing that befell an epoch. */
    ps_incidents found; /* What is wrong tonight. */
    ps_incidents waits; /* Why epochs wait, which is no incident until they are overdue. */
    bool looked_round;  /* What is not in `found` is then over. */
    bool gas_is_ample;
    bool tried_all_claims;
    uint64_t event_counts[PS_EVENTS]; /* The incidents that stand, or are new since the last night. */
    ps_epoch_status epoch_status;     /* Of whichever epoch is being looked at. */
} ps_night;

/* Set the first three afterwards. */
void ps_night_init(ps_night *night);
void ps_night_free(ps_night *night);

/* Needs the run's lock. */
ps_status ps_night_run(ps_night *night, ps_error *error);
/* Stores what the night found, and gives notify.command each incident that it has not had. `failure` is why
 * the night could not start, or NULL. This never fails: what cannot be done is told. */
void ps_night_notify(ps_night *night, const ps_error *failure);

/* How many epochs are due as the store stands now. */
ps_status ps_night_count_due(ps_night *night, uint64_t *count, ps_error *error);

#endif
