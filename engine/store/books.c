#include "engine/store/books.h"

#include "engine/base/memory.h"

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

const char *ps_stage_name(ps_stage stage) {
    static const char *const names[] = {"open", "skipped", "planned", "sent", "settled", "final", "swept"};
    return names[stage];
}

void ps_book_init(ps_book *book) {
    *book = (ps_book){0};
    ps_call_init(&book->planned);
}

void ps_book_free(ps_book *book) {
    ps_standing_free(&book->standing);
    ps_call_free(&book->planned);
}

static ps_stage stage_of(const ps_book *book, bool settled) {
    if (book->settled && book->settled->swept_at)
        return PS_STAGE_SWEPT;
    if (settled)
        return book->settled && book->settled->final ? PS_STAGE_FINAL : PS_STAGE_SETTLED;
    /* One that was mined and is not settled has been dropped by a reorg. */
    if (book->standing.attempt_count > 0 && book->standing.mined_block == 0)
        return PS_STAGE_SENT;
    return book->has_plan ? PS_STAGE_PLANNED : book->standing.skipped ? PS_STAGE_SKIPPED : PS_STAGE_OPEN;
}

ps_status ps_store_book(ps_store *store, const ps_view *view, uint32_t epoch, ps_book *book,
                        ps_error *error) {
    ps_book_free(book);
    ps_book_init(book);
    PS_TRY(ps_store_standing(store, epoch, &book->standing, error));
    book->has_plan = ps_store_has_plan(store, epoch);
    if (book->has_plan)
        PS_TRY(ps_store_call(store, epoch, &book->planned, error));
    book->settled = ps_view_settlement(view, epoch);
    book->differs = book->has_plan && book->settled && !ps_call_equal(&book->planned, &book->settled->call);
    book->stage = stage_of(book, ps_vault_is_settled(&view->vault, epoch));
    return PS_OK;
}

const ps_call *ps_book_call(const ps_book *book) {
    return book->settled ? &book->settled->call : book->has_plan ? &book->planned : NULL;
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
