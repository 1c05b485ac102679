#include "ingest/worker/pipeline.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>

#include "base/memory.h"
#include "engine/plan/amount.h"
#include "ingest/fields.h"
#include "ingest/parquet/file.h"
#include "ingest/text/chunk.h"

typedef struct open_file {
    ps_file_reading reading;
    const ps_file_format *format;
    void *state; /* NULL while its head is being read. */
    atomic_uint_fast64_t kept_rejects;
    size_t readers;
    struct open_file *next;
} open_file;

typedef struct {
    const ps_job *job;
    const ps_kernel *kernel;
    ps_names *names; /* The job's own, and then each section's. */
    ps_file_feed feed;
    ps_scratch_file scratch;
    ps_spool *spool;
    ps_frames_ahead frames_ahead;

    pthread_mutex_t feed_lock;
    uint32_t next_source;
    bool fed_all;

    pthread_mutex_t lock;
    pthread_cond_t opened;
    open_file *open_files;
    atomic_bool any_failed;
} pipeline;

/* Whole day numbers are also valid Unix times, so only all of a file's together show what they are. */
static bool has_serial_days(const ps_source_facts *facts, int64_t now) {
    enum { SERIAL_2020 = 43831, SERIAL_1970 = 25569 };
    return facts->first_time >= SERIAL_2020 && facts->last_time <= SERIAL_1970 + now / PS_EPOCH_SECONDS + 1;
}

static ps_status check_whole_file(const ps_file_reading *file, ps_error *error) {
    const ps_source_facts *facts = &file->report.facts;
    if (ps_rows_accepted(&facts->counts) > 0 && has_serial_days(facts, file->job->now))
        return ps_fail(error, PS_BAD_INPUT, "the time %" PRId64 " " PS_SERIAL_REMEDY, facts->first_time);
    if (facts->counts.skipped_early > 0 && ps_rows_accepted(&facts->counts) == 0)
        return ps_fail(error, PS_BAD_INPUT,
                       "all of its play is from before epoch.genesis, %s. Check that setting, and input.time",
                       ps_time_text(file->job->genesis).text);
    return PS_OK;
}

static void conclude(pipeline *run, ps_file_reading *file) {
    if (file->error.status == PS_OK)
        check_whole_file(file, &file->error);
    if (file->error.status != PS_OK) {
        file->report.status = file->error.status == PS_BAD_INPUT ? PS_BAD_INPUT : PS_FAILED;
        ps_buffer_add_text(&file->report.fault, file->error.message);
        run->any_failed = true;
    }
    file->report.size_bytes = ps_stream_consumed(file->stream);
    ps_buffer record = {0};
    ps_encode(ps_report_codec, &file->report, &record);
    ps_spool_add(run->spool, PS_SPOOL_REPORT, 0, 0, ps_buffer_slice(&record));
    ps_buffer_free(&record);
    ps_stream_close(file->stream);
    ps_report_free(&file->report);
}

static void read_head(pipeline *run, open_file *entry, int fd) {
    enum { MAGIC_BYTES = 64 };
    ps_file_reading *file = &entry->reading;
    ps_slice head = {0};
    file->job = ps_job_for(run->job, file->name);
    file->names = run->names[file->job == run->job ? 0 : 1 + file->job - run->job->sections];
    file->kernel = run->kernel;
    file->scratch = &run->scratch;
    ps_names_take_path(&file->names, file->name);
    if (ps_stream_open(fd, &run->frames_ahead, run->feed.progress_bytes, &file->stream, &file->error) ==
        PS_OK)
        ps_stream_peek(file->stream, MAGIC_BYTES, &head, &file->error);
    entry->format = head.size && ps_is_parquet(head) ? &ps_parquet_format : &ps_text_format;
    void *state = entry->format->open(file);
    pthread_mutex_lock(&run->lock);
    entry->state = state;
    pthread_cond_broadcast(&run->opened);
    pthread_mutex_unlock(&run->lock);
}

static open_file *open_next(pipeline *run) {
    ps_buffer name = {0};
    open_file *entry = NULL;
    int fd = -1;
    uint32_t flags = 0;
    pthread_mutex_lock(&run->feed_lock);
    run->fed_all = run->fed_all || (run->any_failed && !run->job->reads_on) ||
                   !run->feed.next(run->feed.context, &fd, &name, &flags);
    run->frames_ahead.wanted = run->fed_all;
    if (!run->fed_all) {
        entry = ps_alloc(1, sizeof *entry);
        pthread_mutex_lock(&run->lock);
        entry->reading.name = ps_buffer_text(&name);
        entry->reading.flags = flags;
        entry->reading.report.source = run->next_source++;
        entry->readers = 1;
        entry->next = run->open_files;
        run->open_files = entry;
        pthread_mutex_unlock(&run->lock);
    }
    pthread_mutex_unlock(&run->feed_lock);
    if (entry)
        read_head(run, entry, fd);
    ps_buffer_free(&name);
    return entry;
}

/* Joins the unfinished file with the fewest readers. NULL once there is none. */
static open_file *join_open(pipeline *run) {
    open_file *best = NULL;
    pthread_mutex_lock(&run->lock);
    for (bool opening = true; !best && opening;) {
        opening = false;
        for (open_file *entry = run->open_files; entry; entry = entry->next) {
            opening |= !entry->state;
            if (entry->state && !entry->format->is_exhausted(entry->state) &&
                (!best || entry->readers < best->readers))
                best = entry;
        }
        if (!best && opening)
            pthread_cond_wait(&run->opened, &run->lock);
    }
    if (best)
        best->readers++;
    pthread_mutex_unlock(&run->lock);
    return best;
}

static void leave(pipeline *run, open_file *entry, ps_consumer *consumer) {
    pthread_mutex_lock(&run->lock);
    ps_consumer_leave(consumer, &entry->reading.report);
    bool last = --entry->readers == 0;
    for (open_file **link = &run->open_files; last && *link; link = &(*link)->next) {
        if (*link == entry) {
            *link = entry->next;
            break;
        }
    }
    pthread_mutex_unlock(&run->lock);
    if (last) {
        entry->format->close(entry->state);
        conclude(run, &entry->reading);
        free(entry);
    }
}

static void work(pipeline *run, ps_aggregator *aggregator) {
    ps_consumer *consumer = ps_consumer_create(run->job, run->names, run->kernel, run->spool, aggregator);
    ps_text_reader *text_reader = ps_text_reader_create(consumer);
    for (;;) {
        open_file *entry = open_next(run);
        entry = entry ? entry : join_open(run);
        if (!entry)
            break;
        consumer->job = entry->reading.job;
        consumer->names = &entry->reading.names;
        ps_consumer_enter(consumer, entry->reading.report.source, &entry->kept_rejects);
        entry->format->read(entry->state, text_reader);
        leave(run, entry, consumer);
    }
    ps_text_reader_free(text_reader);
    ps_consumer_free(consumer);
}

/* Each thread may have a file of its own open. One frame at a time would gain nothing. */
static size_t most_frames_ahead(const ps_job *job) {
    const size_t most = PS_MIN(job->threads, job->budget_bytes / 8 / job->threads / PS_FRAME_AHEAD_BYTES);
    return most > 1 ? most : 0;
}

void ps_pipeline_run(const ps_job *job, const ps_kernel *kernel, ps_file_feed feed, ps_spool *spool) {
    PS_ASSERT(job->threads > 0 && job->chunk_bytes > 0 && job->chunk_bytes <= PS_CHUNK_BYTES);
    pipeline run = {.job = job,
                    .kernel = kernel,
                    .feed = feed,
                    .scratch = {feed.scratch_fd, 0, PTHREAD_MUTEX_INITIALIZER},
                    .spool = spool,
                    .frames_ahead.most = most_frames_ahead(job),
                    .feed_lock = PTHREAD_MUTEX_INITIALIZER,
                    .lock = PTHREAD_MUTEX_INITIALIZER,
                    .opened = PTHREAD_COND_INITIALIZER};
    run.names = ps_alloc(1 + job->section_count, sizeof *run.names);
    for (size_t i = 0; i <= job->section_count; i++)
        ps_input_names(i ? &job->sections[i - 1].input : &job->input, &run.names[i]);
    ps_aggregator *aggregator = ps_aggregator_create(job->seed, job->budget_bytes, ps_spool_add_block, spool);
#pragma omp parallel num_threads((int)job->threads)
    work(&run, aggregator);
    if (!run.any_failed)
        ps_aggregator_seal(aggregator);
    free(run.names);
    ps_spool_add(spool, PS_SPOOL_END, 0, 0, ps_slice_of(""));
    ps_aggregator_free(aggregator);
}
