/* Where one epoch stands, by the store's own records and the chain's. */
#ifndef PS_ENGINE_VAULT_BOOK_H
#define PS_ENGINE_VAULT_BOOK_H

#include "engine/vault/standing.h"
#include "engine/vault/view.h"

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
/* The figures that count: the chain's, else the plan's, else NULL. */
const ps_call *ps_book_call(const ps_book *book);
/* Sets what follows from the standing, the plan and the view. */
void ps_book_conclude(ps_book *book, const ps_view *view, uint32_t epoch);

#endif
