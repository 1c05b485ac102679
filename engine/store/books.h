/* Where each epoch stands, from the store's own records and the chain's. */
#ifndef PS_ENGINE_STORE_BOOKS_H
#define PS_ENGINE_STORE_BOOKS_H

#include "engine/store/plans.h"

typedef enum { PS_STAGE_OPEN, PS_STAGE_SKIPPED, PS_STAGE_PLANNED, PS_STAGE_SETTLED } ps_stage;

const char *ps_stage_name(ps_stage stage);

typedef struct {
    ps_stage stage;
    ps_standing standing;
    bool has_plan;
    ps_call planned;
} ps_book;

void ps_book_init(ps_book *book);
void ps_book_free(ps_book *book);
/* Fills an initialised book. */
ps_status ps_store_book(ps_store *store, const ps_vault *vault, uint32_t epoch, ps_book *book,
                        ps_error *error);
/* The figures that count, or NULL if none are known. */
const ps_call *ps_book_call(const ps_book *book);

/* The epochs that the store or the vault knows of, rising. The caller frees the list. */
uint32_t *ps_books_epochs(const ps_store *store, const ps_vault *vault, size_t *count);
/* Sets an initialised ledger, leaving out the plan of `except_epoch`. */
ps_status ps_store_ledger(ps_store *store, const ps_vault *vault, uint32_t except_epoch, ps_ledger *ledger,
                          ps_error *error);

#endif
