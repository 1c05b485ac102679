/* The log of decisions, which only ever grows, and what `nightly` remembers between runs. */
#ifndef PS_STORE_RECORDS_JOURNAL_H
#define PS_STORE_RECORDS_JOURNAL_H

#include "store/store.h"

typedef struct {
    int64_t time;
    uint32_t epoch; /* Or PS_NO_EPOCH. */
    ps_slice event; /* One word. */
    ps_slice detail;
} ps_journal_entry;

/* Needs the lock, and is committed with the change that it tells of. */
ps_status ps_journal_add(ps_store *store, ps_journal_entry entry, ps_error *error);
/* Oldest first. An entry lasts for one call. */
ps_status ps_journal_visit(ps_store *store, void (*visit)(void *context, const ps_journal_entry *entry),
                           void *context, ps_error *error);

/* Starts zeroed. */
typedef struct {
    bool started;
    uint32_t first_epoch;
} ps_schedule;

ps_status ps_store_schedule(ps_store *store, ps_schedule *schedule, ps_error *error);
void ps_store_set_schedule(ps_store *store, const ps_schedule *schedule);

#endif
