/* Work on a second thread, for while the first waits for the disk. */
#ifndef PS_BASE_TASK_H
#define PS_BASE_TASK_H

#include <pthread.h>
#include <stdbool.h>

#include "base/error.h"

typedef ps_status ps_task_work(void *context, ps_error *error);

typedef struct {
    ps_task_work *work;
    void *context;
    bool has_thread;
    pthread_t thread;
    ps_status status;
    ps_error error;
} ps_task;

/* The task must stay where it is until ps_task_finish. Where no thread can be had, that does the work. */
void ps_task_start(ps_task *task, ps_task_work *work, void *context);
/* Waits for it. Returns the caller's own `status` if that is a failure, and else the task's. */
ps_status ps_task_finish(ps_task *task, ps_status status, ps_error *error);

#endif
