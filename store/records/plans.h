/* The vault's state, frozen plans, and where each epoch stands, in the store. Changes need the lock. */
#ifndef PS_STORE_RECORDS_PLANS_H
#define PS_STORE_RECORDS_PLANS_H

#include "engine/plan/plan.h"
#include "engine/vault/epoch_record.h"
#include "store/store.h"

ps_status ps_store_epoch_record(ps_store *store, uint32_t epoch, ps_epoch_record *epoch_record,
                                ps_error *error);
void ps_store_set_epoch_record(ps_store *store, uint32_t epoch, const ps_epoch_record *epoch_record);

/* That leaves the plan's notes as they were, and this sets them. */
void ps_store_set_plan_notes(ps_store *store, uint32_t epoch, const ps_plan_notes *notes);

bool ps_store_has_vault(const ps_store *store);
/* Fills an initialised vault with the latest state, if there is one. */
ps_status ps_store_vault(ps_store *store, ps_vault *vault, ps_error *error);
/* Refuses a state of another chain or contract, and one older than the store has seen unless `older` is there
 * to tell of it. */
ps_status ps_store_check_vault(ps_store *store, const ps_vault *vault, bool *older, ps_error *error);
void ps_store_set_vault(ps_store *store, const ps_vault *vault);

bool ps_store_has_plan(const ps_store *store, uint32_t epoch);
/* Both fill an initialised value from a plan that exists. The call is small, and quick to read. */
ps_status ps_store_plan(ps_store *store, uint32_t epoch, ps_plan *plan, ps_error *error);
ps_status ps_store_call(ps_store *store, uint32_t epoch, ps_call *call, ps_error *error);
/* The rule of a plan, without its lists' members. `rule` starts zeroed, and stays so where there is no plan.
 */
ps_status ps_store_rule(ps_store *store, uint32_t epoch, ps_rule *rule, ps_error *error);

/* Sums the plans that `vault` does not show as settled, leaving out `except_epoch`. */
ps_status ps_store_promised(ps_store *store, const ps_vault *vault, uint32_t except_epoch, mpz_t promised_wei,
                            ps_error *error);

/* Stores the plan with the members of `rule`'s lists, pins all generations so far, and voids any approval. */
ps_status ps_store_freeze(ps_store *store, const ps_plan *plan, const ps_rule *rule,
                          const ps_plan_notes *notes, ps_error *error);
/* Removes the plan, if any, and marks the epoch skipped. */
ps_status ps_store_discard(ps_store *store, uint32_t epoch, ps_error *error);

/* Each epoch that the store knows anything of, rising. The caller frees the list. */
uint32_t *ps_store_epochs(const ps_store *store, size_t *count);

#endif
