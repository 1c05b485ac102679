/* Where each epoch stands, from the store's own records and the chain's. */
#ifndef PS_ENGINE_STORE_BOOKS_H
#define PS_ENGINE_STORE_BOOKS_H

#include "engine/store/plans.h"
#include "engine/view.h"

/* Replaces an initialised view with the stored one. */
ps_status ps_store_view(ps_store *store, ps_view *view, ps_error *error);
/* Brings a view up to the store's snapshot. One from the store is read again, and so is one from a node that
 * another process has overtaken. Otherwise a view that the store does not accept is refused. */
ps_status ps_store_align_view(ps_store *store, ps_view *view, ps_error *error);
/* Needs the lock, and an aligned view. */
void ps_store_set_view(ps_store *store, const ps_view *view);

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
    ps_standing standing;
    bool has_plan;
    ps_call planned;
    const ps_settlement *settled; /* Borrowed from the view, or NULL. */
    bool differs;                 /* The chain's figures are not the plan's. */
} ps_book;

void ps_book_init(ps_book *book);
void ps_book_free(ps_book *book);
/* Replaces an initialised book. */
ps_status ps_store_book(ps_store *store, const ps_view *view, uint32_t epoch, ps_book *book, ps_error *error);
/* The figures that count: the chain's, else the plan's, else NULL. */
const ps_call *ps_book_call(const ps_book *book);

/* The epochs that the store or the vault knows of, rising. The caller frees the list. */
uint32_t *ps_books_epochs(const ps_store *store, const ps_vault *vault, size_t *count);
/* Sets an initialised ledger. */
ps_status ps_store_ledger(ps_store *store, const ps_vault *vault, ps_ledger *ledger, ps_error *error);

#endif
