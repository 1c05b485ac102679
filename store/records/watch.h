#ifndef PLAYSHARE_STORE_RECORDS_WATCH_H
#define PLAYSHARE_STORE_RECORDS_WATCH_H

#include "base/error.h"
#include "store/store.h"

/* What the store has seen of the chain over time, and the alarms that came of it. Changes need the lock. */

/* Starts zeroed. */
typedef struct {
    uint64_t head_block;
    int64_t head_seen_at;    /* When a node first showed that block, by this machine's clock. */
    bool has_signer;         /* It has had one, so settlements are its to send. */
    uint64_t recovered_from; /* The backup's commit, once a restored store has caught up with the chain. */
    uint64_t excused;        /* The operator's transactions that were pending at the first night. */
    int64_t excused_until;   /* By the chain's clock. */
} ps_watch;

ps_status ps_store_watch(ps_store *store, ps_watch *watch, ps_error *error);
void ps_store_set_watch(ps_store *store, const ps_watch *watch);

typedef enum {
    PS_ALARM_NONE,
    PS_ALARM_RAISED,
    PS_ALARM_REPORTED, /* A night has exited 4 for it. */
    PS_ALARM_ACKNOWLEDGED
} ps_alarm_state;

/* An epoch that was settled otherwise than this store planned. */
typedef struct {
    uint32_t epoch;
    ps_alarm_state state;
} ps_alarm_record;

void ps_store_set_alarm(ps_store *store, ps_alarm_record alarm);

/* The first alarm from `*alarm`'s epoch on that is not acknowledged. Its state is PS_ALARM_NONE where there
 * is none. */
ps_status ps_store_next_alarm(ps_store *store, ps_alarm_record *alarm, ps_error *error);

#endif
