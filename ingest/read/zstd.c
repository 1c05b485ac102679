#include <stdlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "base/memory.h"
#include "ingest/read/stream.h"

enum { INPUT_BYTES = 128 << 10 };

typedef struct {
    ZSTD_DCtx *context;
    ZSTD_inBuffer input;
    bool in_frame;
    char bytes[INPUT_BYTES];
} zstd;

static ps_status fail_to_decompress(size_t code, ps_error *error) {
    if (ZSTD_getErrorCode(code) == ZSTD_error_memory_allocation)
        ps_die("out of memory");
    if (ZSTD_getErrorCode(code) == ZSTD_error_frameParameter_windowTooLarge)
        return ps_fail(
            error, PS_BAD_INPUT,
            "the zstd data needs a window above 128 MiB. Convert it: zstd -dc --long=31 FILE | playshare "
            "ingest -");
    return ps_fail(error, PS_BAD_INPUT, "the zstd data is corrupt (%s). Fetch or export the file again",
                   ZSTD_getErrorName(code));
}

static ps_status fill(ps_stream *stream, char *out, size_t size, size_t *got, ps_error *error) {
    zstd *state = stream->state;
    ZSTD_outBuffer output = {.size = size};
    output.dst = out;
    for (*got = 0; *got == 0; *got = output.pos) {
        if (state->input.pos == state->input.size) {
            state->input.pos = 0;
            PS_TRY(ps_stream_read(stream->inner, state->bytes, INPUT_BYTES, &state->input.size, error));
        }
        if (state->input.size == 0 && !state->in_frame)
            return PS_OK;
        size_t code = ZSTD_decompressStream(state->context, &output, &state->input);
        if (ZSTD_isError(code))
            return fail_to_decompress(code, error);
        state->in_frame = code != 0;
        if (state->input.size == 0 && output.pos == 0 && state->in_frame)
            return ps_fail(error, PS_BAD_INPUT, "the zstd data is cut short. Fetch or export the file again");
    }
    return PS_OK;
}

static void release(void *state) {
    ZSTD_freeDCtx(((zstd *)state)->context);
    free(state);
}

ps_stream *ps_zstd_open(ps_stream *inner) {
    zstd *state = ps_alloc(1, sizeof *state);
    state->context = ZSTD_createDCtx();
    state->input.src = state->bytes;
    if (!state->context)
        ps_die("out of memory");
    return ps_stream_layer(
        (ps_stream){.fill = fill, .release = release, .state = state, .name = "zstd", .inner = inner});
}
