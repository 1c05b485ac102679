/* The chain's view, each epoch's book and the ledger, as the store has them. */
#ifndef PS_STORE_RECORDS_BOOKS_H
#define PS_STORE_RECORDS_BOOKS_H

#include "engine/vault/book.h"
#include "store/records/plans.h"

/* Replaces an initialised view with the stored one. */
ps_status ps_store_view(ps_store *store, ps_view *view, ps_error *error);
/* Brings a view up to the store's snapshot. One from the store is read again, and so is one from a node that
 * another process has overtaken. Otherwise a view that the store does not accept is refused. */
ps_status ps_store_align_view(ps_store *store, ps_view *view, ps_error *error);
/* Needs the lock, and an aligned view. */
void ps_store_set_view(ps_store *store, const ps_view *view);

/* Replaces an initialised book. */
ps_status ps_store_book(ps_store *store, const ps_view *view, uint32_t epoch, ps_book *book, ps_error *error);

/* The epochs that the store or the vault knows of, rising. The caller frees the list. */
uint32_t *ps_books_epochs(const ps_store *store, const ps_vault *vault, size_t *count);
/* Sets an initialised ledger. */
ps_status ps_store_ledger(ps_store *store, const ps_vault *vault, ps_ledger *ledger, ps_error *error);

#endif
