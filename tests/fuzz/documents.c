/* Every other reader, on the same bytes: state, settings, tables, lists, streams, blocks, records and
 * calldata. */
#include <sys/mman.h>
#include <unistd.h>

#include "base/files.h"
#include "chain/state_file.h"
#include "cli/settings/settings_file.h"
#include "engine/minutes/block.h"
#include "engine/plan/plan.h"
#include "ingest/read/stream.h"
#include "ingest/rows/report.h"
#include "ingest/tables/lists.h"
#include "ingest/tables/tables.h"
#include "tests/support/fuzz.h"

static void read_as_text(const char *path) {
    ps_error error;
    ps_plan plan;
    ps_settings settings = {0};
    ps_job job = {0};
    ps_plan_init(&plan);
    if (ps_state_file_read(path, &plan.vault, &error) == PS_OK &&
        mpz_cmp(plan.vault.reserved_wei, plan.vault.balance_wei) > 0)
        abort();
    ps_settings_read(&settings, path, &error);
    ps_read_weights(path, PS_DECIMAL_UNKNOWN, &plan.ranking, &error);
    ps_read_game_names(path, PS_DECIMAL_UNKNOWN, &job.input.games, &error);
    ps_read_player_list(path, &plan.rule.excluded_players, &error);
    ps_read_game_list(path, &job.input.games, &plan.rule, &error);
    ps_job_free(&job);
    ps_settings_free(&settings);
    ps_plan_free(&plan);
}

static void read_as_binary(ps_slice bytes) {
    ps_report report = {0};
    ps_call call;
    ps_buffer again = {0};
    ps_call_init(&call);
    if (ps_call_decode(bytes, &call)) {
        ps_call_encode(&call, &again);
        if (!ps_slice_equal(bytes, ps_buffer_slice(&again)))
            abort();
    }
    ps_block_valid((ps_block){0, 0, bytes}, 0);
    ps_decode(ps_report_codec, bytes, &report);
    ps_report_free(&report);
    ps_buffer_free(&again);
    ps_call_free(&call);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    int fd = memfd_create("input", MFD_CLOEXEC);
    if (!ps_write_fully(fd, data, size, 0))
        abort();
    read_as_text(ps_phrase_of("/proc/self/fd/%d", fd).text);
    read_as_binary((ps_slice){(const char *)data, size});
    atomic_uint_fast64_t progress = 0;
    ps_stream *stream;
    ps_slice head;
    ps_error error;
    if (ps_stream_open(fd, NULL, &progress, &stream, &error) == PS_OK)
        ps_stream_peek(stream, 1 << 16, &head, &error);
    ps_stream_close(stream);
    return 0;
}
