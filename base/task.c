#include "base/task.h"

static void *run(void *context) {
    ps_task *task = context;
    task->status = task->work(task->context, &task->error);
    return NULL;
}

void ps_task_start(ps_task *task, ps_task_work *work, void *context) {
    *task = (ps_task){.work = work, .context = context};
    task->has_thread = pthread_create(&task->thread, NULL, run, task) == 0;
}

ps_status ps_task_finish(ps_task *task, ps_status status, ps_error *error) {
    if (task->has_thread)
        pthread_join(task->thread, NULL);
    else
        run(task);
    if (status != PS_OK || task->status == PS_OK)
        return status;
    *error = task->error;
    return task->status;
}
