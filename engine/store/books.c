#include "engine/store/books.h"

#include "engine/base/memory.h"

const char *ps_stage_name(ps_stage stage) {
    static const char *const names[] = {"open", "skipped", "planned", "settled"};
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

ps_status ps_store_book(ps_store *store, const ps_vault *vault, uint32_t epoch, ps_book *book,
                        ps_error *error) {
    PS_TRY(ps_store_standing(store, epoch, &book->standing, error));
    book->has_plan = ps_store_has_plan(store, epoch);
    if (book->has_plan)
        PS_TRY(ps_store_call(store, epoch, &book->planned, error));
    book->stage = ps_vault_is_settled(vault, epoch) ? PS_STAGE_SETTLED
                  : book->has_plan                  ? PS_STAGE_PLANNED
                  : book->standing.skipped          ? PS_STAGE_SKIPPED
                                                    : PS_STAGE_OPEN;
    return PS_OK;
}

const ps_call *ps_book_call(const ps_book *book) {
    return book->has_plan ? &book->planned : NULL;
}

uint32_t *ps_books_epochs(const ps_store *store, const ps_vault *vault, size_t *count) {
    uint32_t *epochs = ps_store_epochs(store, count);
    for (size_t i = 0; i < vault->settled_count; i++)
        *PS_APPEND(epochs, *count) = vault->settled_epochs[i];
    *count = ps_sort_unique_u32(epochs, *count);
    return epochs;
}

ps_status ps_store_ledger(ps_store *store, const ps_vault *vault, uint32_t except_epoch, ps_ledger *ledger,
                          ps_error *error) {
    ps_status status = ps_store_promised(store, vault, except_epoch, ledger->promised_wei, error);
    ps_ledger_set(ledger, vault, ledger->promised_wei);
    return status;
}
