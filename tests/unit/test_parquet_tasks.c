#include "ingest/parquet/tasks.h"
#include "tests/support/unit.h"

enum { MOST_GROUPS = 40, MOST_GROUP_ROWS = 9, MOST_READERS = 5, MOST_ROWS = MOST_GROUPS * MOST_GROUP_ROWS };

static ps_footer random_footer(ps_row_group *groups) {
    ps_footer footer = {.groups = groups, .group_count = random_below(MOST_GROUPS + 1)};
    for (size_t i = 0; i < footer.group_count; footer.rows += groups[i++].rows)
        groups[i] = (ps_row_group){footer.rows, .rows = 1 + random_below(MOST_GROUP_ROWS)};
    return footer;
}

/* Readers move in a random order. Counts how often each row was read, and gives the fault that was kept. */
static uint64_t read_all(ps_tasks *tasks, const bool *is_faulty, unsigned *reads) {
    const ps_task *held[MOST_READERS] = {0};
    uint64_t fault = UINT64_MAX;
    for (uint32_t readers = 1 + random_below(MOST_READERS); readers > 0;) {
        const ps_task **own = &held[random_below(readers)];
        for (uint64_t i = 0; *own && i < (*own)->count; i++) {
            const uint64_t row = (*own)->group->first_row + (*own)->first + i;
            reads[row]++;
            if (is_faulty[row]) {
                fault = ps_tasks_end_at(tasks, *own) ? row : fault;
                break;
            }
        }
        *own = ps_tasks_claim(tasks, *own);
        if (!*own)
            *own = held[--readers];
    }
    return fault;
}

TEST(each_row_up_to_the_earliest_fault_is_read_once) {
    for (unsigned trial = 0; trial < 2000; trial++) {
        ps_row_group groups[MOST_GROUPS];
        const ps_footer footer = random_footer(groups);
        bool is_faulty[MOST_ROWS] = {0};
        unsigned reads[MOST_ROWS] = {0};
        uint64_t earliest = UINT64_MAX;
        for (uint32_t faults = footer.rows ? random_below(4) : 0; faults > 0; faults--) {
            const uint32_t row = random_below((uint32_t)footer.rows);
            is_faulty[row] = true;
            earliest = PS_MIN(earliest, row);
        }
        ps_tasks tasks;
        ps_tasks_init(&tasks);
        ps_tasks_cut(&tasks, &footer, trial % 2 ? UINT64_MAX : 1 + random_below(MOST_GROUP_ROWS));
        assert_int_equal(read_all(&tasks, is_faulty, reads), earliest);
        assert_true(tasks.exhausted);
        for (uint64_t row = 0; row < footer.rows; row++)
            assert_in_range(reads[row], row <= earliest, 1);
        ps_tasks_free(&tasks);
    }
}

TEST(two_readers_each_keep_to_one_half) {
    const ps_footer footer = {.groups = &(ps_row_group){.rows = 9}, .group_count = 1, .rows = 9};
    ps_tasks tasks;
    ps_tasks_init(&tasks);
    ps_tasks_cut(&tasks, &footer, 1);
    const ps_task *early = NULL, *late = NULL;
    for (uint64_t step = 0; step < 4; step++) {
        early = ps_tasks_claim(&tasks, early);
        late = ps_tasks_claim(&tasks, late);
        assert_int_equal(early->first, step);
        assert_int_equal(late->first, 5 + step);
    }
    ps_tasks_free(&tasks);
}

RUN_TESTS(CASE(each_row_up_to_the_earliest_fault_is_read_once), CASE(two_readers_each_keep_to_one_half))
