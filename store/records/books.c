#include "store/records/books.h"

#include "base/memory.h"

static const ps_key sync_key = {.kind = PS_RECORD_SYNC};

ps_status ps_store_view(ps_store *store, ps_view *view, ps_error *error) {
    ps_view_free(view);
    ps_view_init(view);
    view->origin = ps_store_has_vault(store) ? PS_FROM_STORE : PS_FROM_NOWHERE;
    PS_TRY(ps_store_vault(store, &view->vault, error));
    PS_TRY(ps_store_read(store, sync_key, ps_sync_point_codec, &view->point, error));
    for (ps_key key = {.kind = PS_RECORD_SETTLEMENT}; ps_store_seek(store, &key); key.major++)
        PS_TRY(ps_store_read(store, key, ps_settlement_codec, ps_view_add(view, (uint32_t)key.major), error));
    return PS_OK;
}

ps_status ps_store_align_view(ps_store *store, ps_view *view, ps_error *error) {
    bool overtaken = false;
    if (view->origin == PS_FROM_FILE || view->origin == PS_FROM_NODE)
        PS_TRY(ps_store_check_vault(store, &view->vault, view->origin == PS_FROM_NODE ? &overtaken : NULL,
                                    error));
    return overtaken || view->origin <= PS_FROM_STORE ? ps_store_view(store, view, error) : PS_OK;
}

void ps_store_set_view(ps_store *store, const ps_view *view) {
    if (view->origin == PS_FROM_FILE || view->origin == PS_FROM_NODE)
        ps_store_set_vault(store, &view->vault);
    if (view->origin != PS_FROM_NODE)
        return;
    ps_store_write(store, sync_key, ps_sync_point_codec, &view->point);
    for (ps_key key = {.kind = PS_RECORD_SETTLEMENT}; ps_store_seek(store, &key); key.major++)
        if (!ps_view_settlement(view, (uint32_t)key.major))
            ps_store_delete(store, key);
    for (size_t i = 0; i < view->settlement_count; i++)
        ps_store_write(store, (ps_key){PS_RECORD_SETTLEMENT, view->settlements[i].call.epoch, 0},
                       ps_settlement_codec, &view->settlements[i]);
}

ps_status ps_store_book(ps_store *store, const ps_view *view, uint32_t epoch, ps_book *book,
                        ps_error *error) {
    ps_book_free(book);
    ps_book_init(book);
    PS_TRY(ps_store_standing(store, epoch, &book->standing, error));
    book->has_plan = ps_store_has_plan(store, epoch);
    if (book->has_plan)
        PS_TRY(ps_store_call(store, epoch, &book->planned, error));
    ps_book_conclude(book, view, epoch);
    return PS_OK;
}

uint32_t *ps_books_epochs(const ps_store *store, const ps_vault *vault, size_t *count) {
    uint32_t *epochs = ps_store_epochs(store, count);
    for (size_t i = 0; i < vault->settled_count; i++)
        *PS_APPEND(epochs, *count) = vault->settled_epochs[i];
    *count = ps_sort_unique_u32(epochs, *count);
    return epochs;
}

ps_status ps_store_ledger(ps_store *store, const ps_vault *vault, ps_ledger *ledger, ps_error *error) {
    ps_status status = ps_store_promised(store, vault, PS_NO_EPOCH, ledger->promised_wei, error);
    ps_ledger_set(ledger, vault, ledger->promised_wei);
    return status;
}
