#include "ingest/ingest.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "base/memory.h"
#include "engine/minutes/mark.h"
#include "ingest/worker/spool.h"

typedef struct {
    ps_ingest *ingest;
    size_t report_count;
    bool ended;
    ps_error failure;
} collection;

static bool take_rejects(ps_ingest *ingest, ps_slice payload) {
    ps_codec codec = {.in = payload};
    while (codec.in.size > 0 && !codec.failed) {
        ps_reject reject;
        ps_reject_codec(&codec, &reject);
        codec.failed |= reject.source >= ingest->file_count;
        if (!codec.failed)
            *PS_APPEND(ingest->rejects, ingest->reject_count) = reject;
    }
    return !codec.failed;
}

static bool take_report(collection *all, ps_slice payload) {
    ps_ingest *ingest = all->ingest;
    ps_report report = {0};
    if (!ps_decode(ps_report_codec, payload, &report) || report.source >= ingest->file_count ||
        ingest->reports[report.source].format.data) {
        ps_report_free(&report);
        return false;
    }
    ingest->reports[report.source] = report;
    ps_row_counts_add(&ingest->counts, &report.facts.counts);
    all->report_count++;
    return true;
}

static bool take_error(collection *all, ps_spool_header header, ps_slice payload) {
    if (header.minor >= all->ingest->file_count)
        return false;
    ps_buffer message = {0};
    ps_add_file_name(&message, all->ingest->files[header.minor].name);
    ps_buffer_add_text(&message, ": ");
    ps_add_printable(&message, payload, PS_MESSAGE_BYTES);
    ps_error_set(&all->failure, header.major == PS_BAD_INPUT ? PS_BAD_INPUT : PS_FAILED, "%s", message.data);
    all->ingest->failed_file = header.minor;
    ps_buffer_free(&message);
    return true;
}

static bool take_record(collection *all, ps_spool_header header, ps_slice payload) {
    switch (header.kind) {
    case PS_SPOOL_BLOCK:
        ps_blocks_add(&all->ingest->staged.blocks, (ps_block){header.major, header.minor, payload});
        return header.major < PS_EPOCH_LIMIT;
    case PS_SPOOL_REJECTS:
        return take_rejects(all->ingest, payload);
    case PS_SPOOL_REPORT:
        return take_report(all, payload);
    case PS_SPOOL_ERROR:
        return take_error(all, header, payload);
    case PS_SPOOL_UNCONFINED:
        all->ingest->lacking_confinement = payload;
        return true;
    default:
        all->ended = header.kind == PS_SPOOL_END;
        return all->ended;
    }
}

static void stage_sources(ps_ingest *ingest, const ps_job *job) {
    uint64_t settings_digest = ps_input_digest(&job->input);
    for (size_t i = 0; i < ingest->file_count; i++) {
        const ps_report *report = &ingest->reports[i];
        const ps_input_file *file = &ingest->files[i];
        for (size_t part = 0; part < report->epoch_count; part++) {
            ps_source source = {.epoch = report->epochs[part].epoch,
                                .name = file->name,
                                .size_bytes = file->modified_ns ? file->size_bytes : report->size_bytes,
                                .modified_ns = file->modified_ns,
                                .settings_digest = settings_digest,
                                .epoch_count = (uint32_t)report->epoch_count,
                                .facts = report->facts};
            memcpy(source.rows_by_hour, report->epochs[part].rows_by_hour, sizeof source.rows_by_hour);
            ps_sources_add(&ingest->staged.sources, &source);
        }
    }
    ps_sources_sort(&ingest->staged.sources);
}

static int by_file_and_line(const void *left, const void *right) {
    const ps_reject *a = left, *b = right;
    if (a->source != b->source)
        return PS_ORDER(a->source, b->source);
    return a->line != b->line ? PS_ORDER(a->line, b->line) : ps_slice_compare(a->row, b->row);
}

/* Drops those that lie past a fault: which of them were reached depends on the threads. */
static void order_rejects(ps_ingest *ingest) {
    size_t kept = 0;
    for (size_t i = 0; i < ingest->reject_count; i++) {
        ps_reject reject = ingest->rejects[i];
        const ps_report *report = &ingest->reports[reject.source];
        reject.line = ps_report_line(report, reject.line);
        if (reject.line && reject.source <= ingest->failed_file &&
            (!report->fault_line || reject.line <= report->fault_line))
            ingest->rejects[kept++] = reject;
    }
    ingest->reject_count = kept;
    ps_sort(ingest->rejects, kept, sizeof(ps_reject), by_file_and_line);
}

static uint64_t count_rejected_up_to_fault(const ps_ingest *ingest) {
    uint64_t count = 0;
    for (size_t i = 0; i < ingest->file_count && i <= ingest->failed_file; i++)
        count += ingest->reports[i].fault_line ? 0 : ingest->reports[i].facts.counts.rejected;
    for (size_t i = 0; i < ingest->reject_count; i++)
        count += ingest->reports[ingest->rejects[i].source].fault_line != 0;
    return count;
}

static ps_status map_spool(ps_staged *staged, int spool_fd, ps_error *error) {
    struct stat info;
    void *mapping = fstat(spool_fd, &info) == 0
                        ? mmap(NULL, (size_t)info.st_size, PROT_READ, MAP_PRIVATE, spool_fd, 0)
                        : MAP_FAILED;
    if (mapping == MAP_FAILED)
        return ps_fail_system(error, "read", "the scratch file");
    staged->mapping = mapping;
    staged->mapping_bytes = (size_t)info.st_size;
    return PS_OK;
}

ps_status ps_ingest_collect(ps_ingest *ingest, const ps_job *job, const ps_input_file *files, size_t count,
                            int spool_fd, ps_error *error) {
    *ingest = (ps_ingest){files, count, ps_alloc(count, sizeof(ps_report)), .failed_file = count,
                          .staged.seed = job->seed};
    PS_TRY(map_spool(&ingest->staged, spool_fd, error));
    collection all = {.ingest = ingest};
    ps_slice rest = {ingest->staged.mapping, ingest->staged.mapping_bytes}, payload;
    bool sound = true;
    for (ps_spool_header header; sound && !all.ended;)
        sound = ps_spool_next(&rest, &header, &payload) && take_record(&all, header, payload);
    order_rejects(ingest);
    ingest->counts.rejected = count_rejected_up_to_fault(ingest);
    if (sound && all.failure.status == PS_OK) {
        stage_sources(ingest, job);
        ps_blocks_sort(&ingest->staged.blocks);
        if (all.report_count == count && ps_staged_is_sound(&ingest->staged))
            return PS_OK;
    }
    ps_blocks_free(&ingest->staged.blocks);
    ps_sources_free(&ingest->staged.sources);
    if (!sound || all.failure.status == PS_OK)
        return ps_fail(error, PS_FAILED,
                       "the parser's output is incomplete or malformed. Nothing was stored");
    *error = all.failure;
    return error->status;
}

ps_status ps_ingest_run(ps_ingest *ingest, const ps_job *job, const ps_input_file *files, size_t count,
                        ps_progress *progress, void *progress_context, ps_error *error) {
    if (count == 0)
        return PS_OK;
    int spool_fd;
    PS_TRY(ps_scratch_open(&spool_fd, error));
    ps_status status = ps_worker_run(job, files, count, spool_fd, progress, progress_context, error);
    if (status == PS_OK)
        status = ps_ingest_collect(ingest, job, files, count, spool_fd, error);
    if (status == PS_OK)
        ps_staged_compact(&ingest->staged);
    close(spool_fd);
    return status;
}

void ps_ingest_free(ps_ingest *ingest) {
    for (size_t i = 0; i < ingest->file_count; i++)
        ps_report_free(&ingest->reports[i]);
    free(ingest->reports);
    free(ingest->rejects);
    ps_staged_free(&ingest->staged);
    *ingest = (ps_ingest){0};
}
