/* Where one thread's rows end up, whatever their format: marks in its collector, counts in a report, and
 * rejected rows in the spool. */
#ifndef PS_INGEST_ROWS_CONSUMER_H
#define PS_INGEST_ROWS_CONSUMER_H

#include <stdatomic.h>

#include "aggregate/collector.h"
#include "ingest/job.h"
#include "ingest/kernel/kernel.h"
#include "ingest/rows/values/day_memo.h"
#include "ingest/rows/values/hour_memo.h"
#include "ingest/worker/spool.h"

typedef struct {
    const ps_job *job;
    const ps_names *names;
    const ps_kernel *kernel;
    ps_spool *spool;
    ps_collector *collector;

    /* Of the file at hand. */
    ps_report found;
    uint32_t *epoch_places;             /* For each epoch, its place in found.epochs plus one. */
    atomic_uint_fast64_t *kept_rejects; /* By all threads. */
    ps_buffer rejects;
    ps_error fatal; /* Stops the file. */
    uint64_t fatal_line;
    bool sampling;
    bool wants_hint; /* At a field that might be the length. */
    ps_duration_unit unit;
    bool has_plain_numbers; /* A time that is a number is Unix time, in UTC. */
    ps_day_memo days[PS_DAY_MEMOS];
    ps_hour_memos hours;
} ps_consumer;

ps_consumer *ps_consumer_create(const ps_job *job, const ps_names *names, const ps_kernel *kernel,
                                ps_spool *spool, ps_aggregator *aggregator);
/* Passes on the marks that it still holds. */
void ps_consumer_free(ps_consumer *consumer);

/* Between these two, all rows belong to one file, for which `job` and `names` have been set. The second moves
 * what was found into `report`. */
void ps_consumer_enter(ps_consumer *consumer, uint32_t source, atomic_uint_fast64_t *kept_rejects);
void ps_consumer_leave(ps_consumer *consumer, ps_report *report);

/* Counts and keeps text that could not be read, and that stands for `rows` rows. */
void ps_consumer_reject(ps_consumer *consumer, uint64_t line, ps_slice text, uint64_t rows,
                        ps_reject_kind kind, const char *reason);
/* Shows it the name of a field that is not read. */
void ps_consumer_note_name(ps_consumer *consumer, ps_slice name);

/* Fails the file. Of several such faults, the one on the earliest line is kept. */
void ps_consumer_stop(ps_consumer *consumer, uint64_t line, const char *format, ...) PS_PRINTF(3, 4);

#endif
