/* Where one epoch stands, by the store's own records and the chain's. */
#ifndef PS_ENGINE_VAULT_EPOCH_STATUS_H
#define PS_ENGINE_VAULT_EPOCH_STATUS_H

#include "engine/vault/chain_state.h"
#include "engine/vault/epoch_record.h"

typedef enum {
    PS_STAGE_OPEN,
    PS_STAGE_SKIPPED,
    PS_STAGE_PLANNED,
    PS_STAGE_SENT,
    PS_STAGE_SETTLED,
    PS_STAGE_FINAL,
    PS_STAGE_SWEPT
} ps_stage;

const char *ps_stage_name(ps_stage stage);

typedef struct {
    ps_stage stage;
    ps_epoch_record epoch_record;
    bool has_plan;
    ps_call planned;
    const ps_settlement *settled; /* Borrowed from the chain state, or NULL. */
    bool differs;                 /* The chain's figures are not the plan's. */
} ps_epoch_status;

void ps_epoch_status_init(ps_epoch_status *epoch_status);
void ps_epoch_status_free(ps_epoch_status *epoch_status);
/* The figures that count: the chain's, else the plan's, else NULL. */
const ps_call *ps_epoch_status_call(const ps_epoch_status *epoch_status);
/* Sets what follows from the record, the plan and the chain state. */
void ps_epoch_status_conclude(ps_epoch_status *epoch_status, const ps_chain_state *chain, uint32_t epoch);

#endif
