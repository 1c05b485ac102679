#include "workflow/outbox/outbox.h"

#include <stdlib.h>

#include "base/memory.h"
#include "store/records/plans.h"

static int by_nonce_and_epoch(const void *left, const void *right) {
    const ps_outbox_item *a = left, *b = right;
    return a->nonce != b->nonce ? PS_ORDER(a->nonce, b->nonce) : PS_ORDER(a->epoch, b->epoch);
}

ps_status ps_outbox_read(ps_store *store, const ps_vault *vault, ps_outbox *outbox, ps_error *error) {
    *outbox = (ps_outbox){0};
    for (ps_key key = {.kind = PS_RECORD_EPOCH}; ps_store_seek(store, &key); key.major++) {
        const uint32_t epoch = (uint32_t)key.major;
        ps_epoch_record record = {0};
        const ps_status status = ps_store_epoch_record(store, epoch, &record, error);
        if (ps_epoch_record_is_under_way(&record, ps_vault_is_settled(vault, epoch)))
            *PS_APPEND(outbox->items, outbox->count) = (ps_outbox_item){epoch, record.sender, record.nonce};
        ps_epoch_record_free(&record);
        if (status != PS_OK) {
            free(outbox->items);
            return status;
        }
    }
    ps_sort(outbox->items, outbox->count, sizeof *outbox->items, by_nonce_and_epoch);
    return PS_OK;
}
