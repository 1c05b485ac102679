#ifndef PLAYSHARE_STORE_RECORDS_INCIDENTS_H
#define PLAYSHARE_STORE_RECORDS_INCIDENTS_H

#include "engine/vault/epoch_record.h"
#include "store/store.h"

/* What the operator is to be told of, or has been told of and is still so. */

/* Part of the store's format. */
typedef enum {
    PS_EVENT_HELD,
    PS_EVENT_WAITING,
    PS_EVENT_SETTLED,
    PS_EVENT_SKIPPED,
    PS_EVENT_FAILED,
    PS_EVENT_LATE_ROWS,
    PS_EVENT_FOREIGN_SETTLEMENT,
    PS_EVENT_LOW_GAS,
    PS_EVENT_NEAR_SWEEP,
    PS_EVENT_UNPAYABLE,
    PS_EVENTS
} ps_event;

const char *ps_event_name(ps_event event);

/* The first three fields identify it. */
typedef struct {
    ps_event event;
    uint32_t epoch; /* Or PS_NO_EPOCH. */
    uint64_t subject;
    char *text; /* It leaves the machine, so it holds no player's id and no key. */
    bool seen;  /* By the end of a night. */
    bool sent;
    bool over; /* It is kept only until it is sent. */
} ps_incident;

/* Starts zeroed. */
typedef struct {
    ps_incident *items;
    size_t count;
} ps_incidents;

/* The one with that identity which is not over, or NULL. */
ps_incident *ps_incidents_find(const ps_incidents *incidents, ps_event event, uint32_t epoch,
                               uint64_t subject);
/* Adds one, with a copy of the text, unless it is there. */
void ps_incidents_add(ps_incidents *incidents, ps_event event, uint32_t epoch, uint64_t subject,
                      const char *text);
void ps_incidents_remove(ps_incidents *incidents, ps_incident *incident);
void ps_incidents_free(ps_incidents *incidents);

ps_status ps_store_incidents(ps_store *store, ps_incidents *incidents, ps_error *error);

/* These need the lock. The last two do nothing in a store that `nightly` has never run on. */
void ps_store_set_incidents(ps_store *store, const ps_incidents *incidents);
ps_status ps_store_raise(ps_store *store, ps_event event, uint32_t epoch, const char *text, ps_error *error);
ps_status ps_store_end_incident(ps_store *store, ps_event event, uint32_t epoch, ps_error *error);

#endif
