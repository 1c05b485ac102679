/* The reasons for which a plan waits for a person. */
#ifndef PS_ENGINE_PLAN_HOLD_H
#define PS_ENGINE_PLAN_HOLD_H

#include "base/memory.h"

typedef enum {
    PS_HOLD_FIRST_PLAN,
    PS_HOLD_LARGE_AMOUNT,
    PS_HOLD_CAP_UNMET,
    PS_HOLD_FILE_FAILED,
    PS_HOLD_RULE_CHANGED,
    PS_HOLD_ALARM, /* Of the epoch `subject`. No approval lifts it. */
    PS_HOLD_CHECK_FAILED,
    PS_HOLD_REEXPORTED,
    PS_HOLD_ENDS_EARLY,  /* In the players of the last `subject` minutes. */
    PS_HOLD_EMPTY_HOURS, /* `subject` has one bit for each. */
    PS_HOLD_ODD_TOTAL,   /* In minutes. */
    PS_HOLD_LEAP,        /* In the share of the game `subject`. This and the next two are in basis points. */
    PS_HOLD_NEWCOMERS,
    PS_HOLD_SHIFT
} ps_hold_kind;

typedef struct {
    ps_hold_kind kind;
    uint32_t subject;
    uint64_t found;
    uint64_t usual;
} ps_hold;

/* Starts zeroed. The owner frees `items`. */
typedef struct {
    ps_hold *items;
    size_t count;
} ps_holds;

static inline void ps_holds_add(ps_holds *holds, ps_hold hold) {
    *PS_APPEND(holds->items, holds->count) = hold;
}

#endif
