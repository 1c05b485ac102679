/* The Parquet reader, as a whole: any bytes are read or refused. The last byte picks the settings. */
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/files.h"
#include "cli/settings/configure.h"
#include "ingest/fields.h"
#include "ingest/parquet/file.h"
#include "ingest/parquet/footer.h"
#include "tests/support/fuzz.h"

/* A few bytes can rightly stand for billions of nulls. */
enum { MOST_ROWS = 1 << 14, PRESETS = 3 };

static ps_job jobs[PRESETS];
static ps_names names[PRESETS];
static ps_text_reader *reader;

static void drop_block(void *context, ps_block block) {
    (void)context;
    (void)block;
}

static void set_up(void) {
    static const char *const presets[PRESETS] = {"input.preset=", "input.preset=posthog", "input.preset=ga4"};
    static ps_spool spool;
    const ps_kernel *kernel;
    ps_error error;
    for (size_t i = 0; i < PRESETS; i++) {
        ps_settings settings = {0};
        PS_ASSERT(ps_settings_assign(&settings, presets[i], &error) == PS_OK &&
                  ps_configure_job(&settings, &jobs[i], &error) == PS_OK);
        jobs[i].budget_bytes = 0;
        ps_input_names(&jobs[i].input, &names[i]);
        ps_settings_free(&settings);
    }
    spool.fd = open("/dev/null", O_WRONLY | O_CLOEXEC);
    PS_ASSERT(ps_kernel_select(&kernel, &error) == PS_OK);
    reader = ps_text_reader_create(
        ps_consumer_create(jobs, names, kernel, &spool, ps_aggregator_create(1, 32 << 20, drop_block, NULL)));
}

static bool is_small(int fd, size_t size) {
    ps_footer footer = {0};
    ps_error error;
    bool small = ps_footer_read(&(ps_parquet_bytes){fd, 0, size, size}, &footer, &error) != PS_OK ||
                 footer.rows <= MOST_ROWS;
    for (size_t i = 0; i < footer.group_count * footer.leaves.count; i++) {
        ps_column_chunk chunk;
        ps_footer_chunk(&footer, &footer.groups[i / footer.leaves.count], i % footer.leaves.count, &chunk,
                        &error);
        small &= chunk.levels <= MOST_ROWS;
    }
    ps_footer_free(&footer);
    return small;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size-- < 2)
        return 0;
    if (!reader)
        set_up();
    atomic_uint_fast64_t progress = 0, kept = 0;
    const int fd = memfd_create("file", MFD_CLOEXEC);
    ps_file_reading file = {.job = &jobs[data[size] % PRESETS], .names = names[data[size] % PRESETS]};
    PS_ASSERT(ps_write_fully(fd, data, size, 0));
    if (ps_stream_open(fd, NULL, &progress, &file.stream, &file.error) == PS_OK &&
        ps_stream_is_plain_file(file.stream) && is_small(fd, size)) {
        ps_consumer *consumer = reader->cells.consumer;
        void *state = ps_parquet_format.open(&file);
        consumer->job = file.job;
        consumer->names = &file.names;
        ps_consumer_enter(consumer, 0, &kept);
        ps_parquet_format.read(state, reader);
        ps_consumer_leave(consumer, &file.report);
        ps_parquet_format.close(state);
    }
    ps_stream_close(file.stream);
    ps_report_free(&file.report);
    return 0;
}
