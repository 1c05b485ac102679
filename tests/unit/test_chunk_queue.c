/* Several threads at one stream. */
#include <sched.h>
#include <stdatomic.h>

#include "ingest/read/chunk_queue.h"
#include "tests/support/unit.h"

enum { CHUNKS = 3000, CHUNK_BYTES = 64 };

typedef struct {
    uint64_t next;
    uint64_t quick_chunks; /* Of each hundred. */
    atomic_int callers;
    atomic_int faults;
    atomic_int times_taken[CHUNKS];
} stream;

static bool read_next(void *context, char *bytes, ps_fetched *fetched) {
    stream *own = context;
    own->faults += own->callers++ > 0;
    const bool any = own->next < CHUNKS;
    if (any) {
        fetched->number = own->next++;
        fetched->size = fetched->number % (CHUNK_BYTES + 1);
        fetched->was_quick = fetched->number % 100 < own->quick_chunks;
        memset(bytes, (char)fetched->number, fetched->size);
    }
    /* So that threads meet even on one core. */
    if (own->next % 7 == 0)
        sched_yield();
    own->callers--;
    return any;
}

static void take_all(ps_chunk_queue *queue, stream *source) {
    char bytes[CHUNK_BYTES];
    uint64_t lowest = 0;
    for (ps_fetched fetched; ps_chunk_queue_take(queue, read_next, source, bytes, &fetched);
         lowest = fetched.number + 1) {
        source->times_taken[fetched.number]++;
        source->faults += fetched.number < lowest || fetched.size != fetched.number % (CHUNK_BYTES + 1);
        for (size_t i = 0; i < fetched.size; i++)
            source->faults += bytes[i] != (char)fetched.number;
    }
}

TEST(each_chunk_reaches_one_thread_whole_and_in_order) {
    size_t shared_runs = 0;
    for (int trial = 0; trial < 36; trial++) {
        const int threads = 1 + trial % 12;
        stream source = {.quick_chunks = (uint64_t)trial / 12 * 50};
        ps_chunk_queue queue;
        ps_chunk_queue_init(&queue, CHUNK_BYTES);
#pragma omp parallel num_threads(threads)
        take_all(&queue, &source);
        assert_int_equal(source.faults, 0);
        for (size_t i = 0; i < CHUNKS; i++)
            assert_int_equal(source.times_taken[i], 1);
        /* Only the first chunk is read before the source is known to be quick. */
        assert_true(source.quick_chunks < 100 || queue.filled <= 1);
        assert_true(threads > 1 || queue.filled == 0);
        shared_runs += queue.filled > 1;
        ps_chunk_queue_free(&queue);
    }
    assert_true(shared_runs > 0);
}

RUN_TESTS(CASE(each_chunk_reaches_one_thread_whole_and_in_order))
