/* How the readers of one Parquet file share it out. Each keeps to neighbouring rows, so that the heartbeats
 * of a session meet in one thread's cache. */
#ifndef PS_INGEST_PARQUET_TASKS_H
#define PS_INGEST_PARQUET_TASKS_H

#include <pthread.h>
#include <stdatomic.h>

#include "ingest/parquet/footer.h"

/* Some rows of one group. */
typedef struct {
    const ps_row_group *group;
    uint64_t first;
    uint64_t count;
    bool taken;
} ps_task;

typedef struct {
    pthread_mutex_t lock;
    ps_task *items;
    size_t count;          /* Of those that are still wanted. */
    atomic_bool exhausted; /* Another reader would find nothing to do. */
} ps_tasks;

/* With no task. */
void ps_tasks_init(ps_tasks *tasks);
void ps_tasks_cut(ps_tasks *tasks, const ps_footer *footer, uint64_t most_rows);
void ps_tasks_free(ps_tasks *tasks);

/* `done` is the reader's last task, or NULL. Gives NULL once there is none. */
const ps_task *ps_tasks_claim(ps_tasks *tasks, const ps_task *done);

/* Needs the lock. Gives up all from a task that failed. Those before it are still read, so that the earliest
 * fault is found whatever the threads do. False if an earlier one has failed. */
bool ps_tasks_end_at(ps_tasks *tasks, const ps_task *failed);

#endif
