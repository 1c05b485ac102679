/* What games are owed, epoch by epoch. */
#ifndef PS_WORKFLOW_REWARDS_REWARDS_H
#define PS_WORKFLOW_REWARDS_REWARDS_H

#include "engine/plan/ledger.h"
#include "engine/rule/settings.h"
#include "engine/vault/reward.h"
#include "store/store.h"
#include "workflow/session.h"

/* From the chain's figures where they are known, and else from frozen plans. */
ps_status ps_rewards_from_store(ps_store *store, const ps_vault *vault, const ps_owner *owner,
                                ps_rewards *rewards, ps_error *error);
/* A node is asked for only so many epochs, unless the session wants all. */
enum { PS_RECENT_REWARD_EPOCHS = 366 };

/* Only what is claimable, straight from gamesOf() and pending(), which need no ABI file. Sets the vault's
 * block. */
ps_status ps_rewards_from_node(ps_session *session, const ps_owner *owner, ps_vault *vault,
                               ps_rewards *rewards, ps_error *error);

/* Plans the running epoch as if it had just ended, and keeps nothing. PS_NOTHING where that gives no plan. */
ps_status ps_rewards_estimate(ps_store *store, const ps_vault *vault, const ps_rule *rule,
                              const ps_payout *payout, const ps_owner *owner, ps_rewards *estimates,
                              ps_error *error);

#endif
