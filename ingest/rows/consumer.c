#include "ingest/rows/consumer.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "ingest/fields.h"

enum { REJECTS_FLUSH_BYTES = 256 << 10 };

ps_consumer *ps_consumer_create(const ps_job *job, const ps_names *names, const ps_kernel *kernel,
                                ps_spool *spool, ps_aggregator *aggregator) {
    ps_consumer *consumer = ps_alloc(1, sizeof *consumer);
    consumer->job = job;
    consumer->names = names;
    consumer->kernel = kernel;
    consumer->spool = spool;
    consumer->collector = ps_collector_create(aggregator, kernel->absorb);
    consumer->epoch_places = ps_alloc(PS_EPOCH_LIMIT, sizeof *consumer->epoch_places);
    return consumer;
}

void ps_consumer_free(ps_consumer *consumer) {
    ps_collector_finish(consumer->collector);
    ps_buffer_free(&consumer->rejects);
    free(consumer->epoch_places);
    free(consumer);
}

void ps_consumer_enter(ps_consumer *consumer, uint32_t source, atomic_uint_fast64_t *kept_rejects) {
    consumer->found =
        (ps_report){.source = source, .facts = {.first_time = INT64_MAX, .last_time = INT64_MIN}};
    consumer->kept_rejects = kept_rejects;
    consumer->fatal.status = PS_OK;
    consumer->wants_hint = ps_input_wants_lengths(&consumer->job->input);
    consumer->unit = PS_UNIT_SECONDS;
    /* A memo stands for a first row that also left its traces in the file's report. */
    ps_day_memos_clear(consumer->days);
    ps_hour_memos_clear(&consumer->hours);
    const ps_input *input = &consumer->job->input;
    consumer->has_plain_numbers = !input->local_numbers && strcmp(input->time_format, "serial") != 0 &&
                                  !ps_time_format_is_pattern(input->time_format);
}

static void flush_rejects(ps_consumer *consumer) {
    if (consumer->rejects.size)
        ps_spool_add(consumer->spool, PS_SPOOL_REJECTS, 0, 0, ps_buffer_slice(&consumer->rejects));
    ps_buffer_clear(&consumer->rejects);
}

void ps_consumer_leave(ps_consumer *consumer, ps_report *report) {
    flush_rejects(consumer);
    for (size_t i = 0; i < consumer->found.epoch_count; i++)
        consumer->epoch_places[consumer->found.epochs[i].epoch] = 0;
    ps_report_absorb(report, &consumer->found);
}

void ps_consumer_reject(ps_consumer *consumer, uint64_t line, ps_slice text, uint64_t rows,
                        ps_reject_kind kind, const char *reason) {
    consumer->found.facts.counts.rows += rows;
    consumer->found.facts.counts.rejected += rows;
    consumer->found.rejected_by[kind] += rows;
    if ((*consumer->kept_rejects)++ >= PS_MAX_KEPT_REJECTS)
        return;
    ps_encode(ps_reject_codec, &(ps_reject){consumer->found.source, line, ps_slice_of(reason), text},
              &consumer->rejects);
    if (consumer->rejects.size >= REJECTS_FLUSH_BYTES)
        flush_rejects(consumer);
}

void ps_consumer_note_name(ps_consumer *consumer, ps_slice name) {
    char plain[PS_NAME_MAX_BYTES + 1];
    if (!consumer->wants_hint || !ps_looks_like_length((ps_slice){plain, ps_name_plain(name, plain)}))
        return;
    name.size = PS_MIN(name.size, PS_NAME_MAX_BYTES);
    ps_report_keep_example(&consumer->found.length_hint, name);
}

void ps_consumer_stop(ps_consumer *consumer, uint64_t line, const char *format, ...) {
    /* Rows are not read in order. */
    if (consumer->fatal.status != PS_OK && consumer->fatal_line <= line)
        return;
    char message[PS_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    ps_error_set(&consumer->fatal, PS_BAD_INPUT, "%s", message);
    consumer->fatal_line = line;
}
