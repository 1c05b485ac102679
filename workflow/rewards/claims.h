#ifndef PLAYSHARE_WORKFLOW_REWARDS_CLAIMS_H
#define PLAYSHARE_WORKFLOW_REWARDS_CLAIMS_H

/* Pays out what is claimable, without letting one creator hold up the others. */

#include "engine/vault/reward.h"
#include "workflow/outbox/sender.h"

/* Set the first four, and zero the rest. */
typedef struct ps_claiming {
    const ps_send_options *sending; /* NULL only finds the calls. */
    mpz_srcptr min_share_wei;
    uint32_t only_epoch; /* Or PS_NO_EPOCH. */
    bool unattended; /* Waits until a settlement is final enough, and spends no gas twice on one that reverts.
                      */

    ps_buffer *calls; /* The calldata of each claimMany(), the nearest to a sweep first. */
    size_t call_count;
    ps_rewards paid; /* By those calls. */
    ps_rewards unpayable;
    size_t too_small;
} ps_claiming;

/* Needs a chain state that was just synced; and the run's lock, to send. After a failure, `claiming` has what
 * was done before it. */
ps_status ps_claim(ps_session *session, ps_chain_state *chain, ps_claiming *claiming, ps_error *error);
void ps_claiming_free(ps_claiming *claiming);
/* Why a game is left out, for the operator. */
ps_phrase ps_unpayable_text(const ps_vault *vault, uint32_t game);

#endif
