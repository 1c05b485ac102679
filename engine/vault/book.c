#include "engine/vault/book.h"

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

const ps_call *ps_book_call(const ps_book *book) {
    return book->settled ? &book->settled->call : book->has_plan ? &book->planned : NULL;
}

void ps_book_conclude(ps_book *book, const ps_view *view, uint32_t epoch) {
    book->settled = ps_view_settlement(view, epoch);
    book->differs = book->has_plan && book->settled && !ps_call_equal(&book->planned, &book->settled->call);
    book->stage = stage_of(book, ps_vault_is_settled(&view->vault, epoch));
}
