#include "ingest/worker/pipeline.h"

#include <stdlib.h>

#include "base/memory.h"
#include "engine/plan/amount.h"
#include "ingest/text/chunk.h"

typedef struct open_file {
    ps_reading_file *file; /* NULL while its head is being read. */
    uint32_t source;
    size_t readers;
    struct open_file *next;
} open_file;

typedef struct {
    const ps_job *job;
    ps_names names;
    ps_file_feed feed;
    ps_spool *spool;

    pthread_mutex_t feed_lock;
    uint32_t next_source;
    bool fed_all;

    pthread_mutex_t lock;
    pthread_cond_t opened;
    open_file *open_files;
    ps_error error;
    atomic_uint failed_source;
} pipeline;

static ps_status check_whole_file(const pipeline *run, ps_report *report, ps_error *error) {
    const ps_row_counts *counts = &report->facts.counts;
    if (report->is_json)
        PS_TRY(ps_layout_check_json_fields(&run->names, report, error));
    uint64_t judged = counts->rows - ps_rows_skipped(counts);
    if (counts->rejected * PS_BPS_WHOLE > judged * run->job->max_rejected_bps)
        return ps_fail(
            error, PS_BAD_INPUT,
            "%s of %s rejected, which is more than input.max_rejected_bps = %u allows. Mend them or the "
            "input settings, or raise that limit",
            ps_grouped(counts->rejected).text, ps_counted(judged, "row").text, run->job->max_rejected_bps);
    if (counts->skipped_early > 0 && ps_rows_accepted(counts) == 0)
        return ps_fail(error, PS_BAD_INPUT,
                       "all of its play is from before epoch.genesis, %s. Check that setting, and input.time",
                       ps_time_text(run->job->genesis).text);
    return PS_OK;
}

static void conclude(pipeline *run, ps_reading_file *file) {
    ps_chunks_conclude(file);
    if (file->error.status == PS_OK)
        check_whole_file(run, &file->report, &file->error);
    file->report.size_bytes = ps_stream_consumed(file->stream);
    ps_buffer record = {0};
    ps_encode(ps_report_codec, &file->report, &record);
    ps_spool_add(run->spool, PS_SPOOL_REPORT, 0, 0, ps_buffer_slice(&record));
    ps_buffer_free(&record);
    pthread_mutex_lock(&run->lock);
    if (file->error.status != PS_OK && file->report.source < run->failed_source) {
        run->failed_source = file->report.source;
        run->error = file->error;
    }
    pthread_mutex_unlock(&run->lock);
    ps_chunks_close(file);
}

static open_file *open_next(pipeline *run) {
    ps_buffer name = {0};
    open_file *entry = NULL;
    int fd = -1;
    pthread_mutex_lock(&run->feed_lock);
    run->fed_all =
        run->fed_all || run->failed_source != UINT32_MAX || !run->feed.next(run->feed.context, &fd, &name);
    if (!run->fed_all) {
        entry = ps_alloc(1, sizeof *entry);
        pthread_mutex_lock(&run->lock);
        *entry = (open_file){NULL, run->next_source++, 1, run->open_files};
        run->open_files = entry;
        pthread_mutex_unlock(&run->lock);
    }
    pthread_mutex_unlock(&run->feed_lock);
    if (entry) {
        ps_reading_file *file = ps_chunks_open(fd, ps_buffer_text(&name), entry->source, run->job,
                                               &run->names, run->feed.progress_bytes);
        pthread_mutex_lock(&run->lock);
        entry->file = file;
        pthread_cond_broadcast(&run->opened);
        pthread_mutex_unlock(&run->lock);
    }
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
            opening |= !entry->file;
            if (entry->file && !entry->file->parts.exhausted && (!best || entry->readers < best->readers))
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

static void leave(pipeline *run, open_file *entry) {
    pthread_mutex_lock(&run->lock);
    bool last = --entry->readers == 0;
    for (open_file **link = &run->open_files; last && *link; link = &(*link)->next) {
        if (*link == entry) {
            *link = entry->next;
            break;
        }
    }
    pthread_mutex_unlock(&run->lock);
    if (last) {
        conclude(run, entry->file);
        free(entry);
    }
}

static void work(pipeline *run, const ps_kernel *kernel, ps_aggregator *aggregator) {
    ps_consumer *consumer = ps_consumer_create(run->job, &run->names, kernel, run->spool, aggregator);
    ps_text_reader *text_reader = ps_text_reader_create(consumer);
    for (;;) {
        open_file *entry = open_next(run);
        entry = entry ? entry : join_open(run);
        if (!entry)
            break;
        ps_chunks_read(entry->file, text_reader);
        leave(run, entry);
    }
    ps_text_reader_free(text_reader);
    ps_consumer_free(consumer);
}

void ps_pipeline_run(const ps_job *job, const ps_kernel *kernel, ps_file_feed feed, ps_spool *spool) {
    PS_ASSERT(job->threads > 0 && job->chunk_bytes > 0 && job->chunk_bytes <= PS_CHUNK_BYTES);
    pipeline run = {.job = job,
                    .feed = feed,
                    .spool = spool,
                    .feed_lock = PTHREAD_MUTEX_INITIALIZER,
                    .lock = PTHREAD_MUTEX_INITIALIZER,
                    .opened = PTHREAD_COND_INITIALIZER,
                    .failed_source = UINT32_MAX};
    ps_input_names(&job->input, &run.names);
    ps_aggregator *aggregator = ps_aggregator_create(job->seed, job->budget_bytes, ps_spool_add_block, spool);
#pragma omp parallel num_threads((int)job->threads)
    work(&run, kernel, aggregator);
    if (run.error.status == PS_OK)
        ps_aggregator_seal(aggregator);
    else
        ps_spool_add(spool, PS_SPOOL_ERROR, run.error.status, run.failed_source,
                     ps_slice_of(run.error.message));
    ps_spool_add(spool, PS_SPOOL_END, 0, 0, ps_slice_of(""));
    ps_aggregator_free(aggregator);
}
