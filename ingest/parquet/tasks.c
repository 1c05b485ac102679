#include "ingest/parquet/tasks.h"

#include <stdlib.h>

#include "base/memory.h"

void ps_tasks_init(ps_tasks *tasks) {
    *tasks = (ps_tasks){.lock = PTHREAD_MUTEX_INITIALIZER, .exhausted = true};
}

void ps_tasks_cut(ps_tasks *tasks, const ps_footer *footer, uint64_t most_rows) {
    for (size_t i = 0; i < footer->group_count; i++) {
        const ps_row_group *group = &footer->groups[i];
        for (uint64_t first = 0, count; first < group->rows; first += count) {
            count = PS_MIN(group->rows - first, most_rows);
            *PS_APPEND(tasks->items, tasks->count) = (ps_task){group, first, count, false};
        }
    }
    tasks->exhausted = tasks->count == 0;
}

void ps_tasks_free(ps_tasks *tasks) {
    free(tasks->items);
    pthread_mutex_destroy(&tasks->lock);
}

/* The middle of the longest run that is not taken, which leaves its first half to the reader before it. Gives
 * the count if there is none. */
static size_t find_room(const ps_tasks *tasks) {
    size_t best = tasks->count, longest = 0;
    for (size_t i = 0, run = 0; i < tasks->count; i++) {
        run = tasks->items[i].taken ? 0 : run + 1;
        if (run > longest) {
            longest = run;
            best = i - (run - 1) / 2;
        }
    }
    return best;
}

const ps_task *ps_tasks_claim(ps_tasks *tasks, const ps_task *done) {
    pthread_mutex_lock(&tasks->lock);
    size_t next = done ? (size_t)(done - tasks->items) + 1 : 0;
    if (next >= tasks->count || tasks->items[next].taken)
        next = find_room(tasks);
    ps_task *own = next < tasks->count ? &tasks->items[next] : NULL;
    if (own)
        own->taken = true;
    else
        tasks->exhausted = true;
    pthread_mutex_unlock(&tasks->lock);
    return own;
}

bool ps_tasks_end_at(ps_tasks *tasks, const ps_task *failed) {
    const size_t place = (size_t)(failed - tasks->items);
    const bool is_earliest = place < tasks->count;
    tasks->count = PS_MIN(tasks->count, place);
    return is_earliest;
}
