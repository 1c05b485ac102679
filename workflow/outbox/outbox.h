/* The signed transactions, of every kind, that may still be mined. */
#ifndef PS_WORKFLOW_OUTBOX_OUTBOX_H
#define PS_WORKFLOW_OUTBOX_OUTBOX_H

#include "engine/vault/epoch_record.h"
#include "engine/vault/vault.h"
#include "store/store.h"

typedef struct {
    uint32_t epoch; /* Whose record holds its attempts: PS_NO_EPOCH for an errand. */
    ps_address sender;
    uint64_t nonce;
} ps_outbox_item;

/* By nonce, since none can be mined before those below it. */
typedef struct {
    ps_outbox_item *items;
    size_t count;
} ps_outbox;

/* After a success, free `outbox->items`. */
ps_status ps_outbox_read(ps_store *store, const ps_vault *vault, ps_outbox *outbox, ps_error *error);

#endif
