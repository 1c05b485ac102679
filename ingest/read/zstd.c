/* Where a file has many frames, as pzstd and log shippers write it, those ahead are decompressed by threads
 * of their own. A frame that is too large for that, or too small to be worth it, is decompressed as it is
 * read. */

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "base/memory.h"
#include "ingest/read/stream.h"

enum {
    STEP_BYTES = 128 << 10,
    WINDOW_BYTES = 8 << 20,
    SMALLEST_FRAME_BYTES = 32 << 10,
    PLAIN_BYTES = 16 << 20
};
_Static_assert(WINDOW_BYTES + PLAIN_BYTES <= PS_FRAME_AHEAD_BYTES, "a frame stays within its share");

typedef struct {
    ZSTD_DCtx *context;
    ZSTD_inBuffer input;
    size_t code; /* Of the last call: 0 between frames. */
    ps_buffer packed;
} decoder;

/* What its thread had no room for is left in the decoder. */
typedef struct {
    decoder own;
    pthread_t thread;
    bool running;
    bool at_once; /* It is expected to fit, which spares the decoder a window and a copy. */
    ZSTD_outBuffer plain;
    size_t plain_used;
} frame;

typedef struct {
    decoder own;
    frame *frames; /* A ring. */
    size_t most_frames;
    size_t started;
    size_t finished;
    const ps_frames_ahead *ahead;
    bool has_large_frames;
} zstd;

static ps_status fail_to_decompress(size_t code, ps_error *error) {
    if (ZSTD_getErrorCode(code) == ZSTD_error_memory_allocation)
        ps_die("out of memory");
    if (ZSTD_getErrorCode(code) == ZSTD_error_frameParameter_windowTooLarge)
        return ps_fail(error, PS_BAD_INPUT,
                       "the zstd data needs a window above 128 MiB. Convert it: zstd -dc --long=31 FILE | "
                       "playshare ingest -");
    return ps_fail(error, PS_BAD_INPUT, "the zstd data is corrupt (%s). Fetch or export the file again",
                   ZSTD_getErrorName(code));
}

static ZSTD_DCtx *context_of(decoder *own) {
    own->context = own->context ? own->context : ZSTD_createDCtx();
    if (!own->context)
        ps_die("out of memory");
    return own->context;
}

static void decode(decoder *own, ZSTD_outBuffer *output) {
    own->code = ZSTD_decompressStream(context_of(own), output, &own->input);
}

/* After a false, `decode` gives as much of the frame as fits, or its fault. */
static bool decode_at_once(decoder *own, ZSTD_outBuffer *output) {
    const size_t size =
        ZSTD_decompressDCtx(context_of(own), output->dst, output->size, own->input.src, own->input.size);
    if (ZSTD_isError(size)) {
        ZSTD_DCtx_reset(own->context, ZSTD_reset_session_only);
        return false;
    }
    output->pos = size;
    return true;
}

static void *decode_ahead(void *context) {
    frame *next = context;
    if (!next->at_once || !decode_at_once(&next->own, &next->plain))
        decode(&next->own, &next->plain);
    return NULL;
}

static ps_slice unused_input(const decoder *own) {
    return ps_slice_from(ps_buffer_slice(&own->packed), own->input.pos);
}

static ps_status top_up(ps_stream *inner, decoder *own, size_t size, ps_error *error) {
    const ps_slice left = unused_input(own);
    size_t got;
    if (left.size > size / 2 || (left.size > 0 && inner->ended))
        return PS_OK;
    if (left.size > 0)
        memmove(own->packed.data, left.data, left.size);
    own->packed.size = left.size;
    PS_TRY(
        ps_stream_read(inner, ps_buffer_room(&own->packed, size - left.size), size - left.size, &got, error));
    ps_buffer_grew(&own->packed, got);
    own->input = (ZSTD_inBuffer){own->packed.data, own->packed.size, 0};
    return PS_OK;
}

/* Only streaming refuses a window above 128 MiB, and which way a frame goes must not decide. The bytes are
 * those of RFC 8878, 3.1.1.1. */
static bool has_allowed_window(ps_slice packed) {
    enum { SINGLE_SEGMENT = 0x20, LARGEST_WINDOW = (27 - 10) << 3 };
    return packed.data[4] & SINGLE_SEGMENT || (uint8_t)packed.data[5] <= LARGEST_WINDOW;
}

static void start_frame(frame *next, ps_slice packed, bool may_fit) {
    next->at_once = may_fit && has_allowed_window(packed);
    ps_buffer_clear(&next->own.packed);
    ps_buffer_add_slice(&next->own.packed, packed);
    next->own.input = (ZSTD_inBuffer){next->own.packed.data, packed.size, 0};
    next->plain =
        (ZSTD_outBuffer){next->plain.dst ? next->plain.dst : ps_resize(NULL, PLAIN_BYTES, 1), PLAIN_BYTES, 0};
    next->plain_used = 0;
    next->running = pthread_create(&next->thread, NULL, decode_ahead, next) == 0;
    if (!next->running)
        decode_ahead(next);
}

/* Only after a first frame has ended with more to come, so that a file of one frame pays nothing. */
static ps_status start_frames(ps_stream *stream, ps_error *error) {
    zstd *state = stream->state;
    while (state->own.context && state->own.code == 0 && unused_input(&state->own).size > 0 &&
           state->started - state->finished < state->most_frames && state->ahead->wanted) {
        PS_TRY(top_up(stream->inner, &state->own, WINDOW_BYTES, error));
        const ps_slice rest = unused_input(&state->own);
        const size_t size = ZSTD_findFrameCompressedSize(rest.data, rest.size);
        const bool is_skippable = (rest.data[0] & 0xF0) == 0x50;
        if (ZSTD_isError(size) || (size < SMALLEST_FRAME_BYTES && !is_skippable))
            break;
        if (!is_skippable)
            start_frame(&state->frames[state->started++ % state->most_frames], (ps_slice){rest.data, size},
                        !state->has_large_frames);
        state->own.input.pos += size;
    }
    return PS_OK;
}

static void await_frame(frame *next) {
    if (next->running)
        pthread_join(next->thread, NULL);
    next->running = false;
}

static decoder *read_oldest_frame(zstd *state, ZSTD_outBuffer *output) {
    frame *next = &state->frames[state->finished % state->most_frames];
    await_frame(next);
    state->has_large_frames |= next->own.code != 0;
    output->pos = PS_MIN(output->size, next->plain.pos - next->plain_used);
    memcpy(output->dst, (const char *)next->plain.dst + next->plain_used, output->pos);
    next->plain_used += output->pos;
    if (output->pos == 0 && next->own.code == 0)
        state->finished++;
    else if (output->pos == 0 && !ZSTD_isError(next->own.code))
        decode(&next->own, output);
    return &next->own;
}

static ps_status fill(ps_stream *stream, char *out, size_t size, size_t *got, ps_error *error) {
    zstd *state = stream->state;
    ZSTD_outBuffer output = {.size = size};
    output.dst = out;
    for (*got = 0; *got == 0; *got = output.pos) {
        const decoder *used = &state->own;
        PS_TRY(start_frames(stream, error));
        stream->only_copies = state->started > state->finished && !state->has_large_frames;
        if (state->started > state->finished) {
            used = read_oldest_frame(state, &output);
        } else {
            if (unused_input(used).size == 0)
                PS_TRY(top_up(stream->inner, &state->own, STEP_BYTES, error));
            const bool ended = unused_input(used).size == 0;
            if (ended && used->code == 0)
                return PS_OK;
            decode(&state->own, &output);
            if (ended && output.pos == 0 && used->code != 0 && !ZSTD_isError(used->code))
                return ps_fail(error, PS_BAD_INPUT,
                               "the zstd data is cut short. Fetch or export the file again");
        }
        if (ZSTD_isError(used->code))
            return fail_to_decompress(used->code, error);
    }
    return PS_OK;
}

static void free_decoder(decoder *own) {
    ZSTD_freeDCtx(own->context);
    ps_buffer_free(&own->packed);
}

static void release(void *context) {
    zstd *state = context;
    for (frame *next = state->frames; next < state->frames + state->most_frames; next++) {
        await_frame(next);
        free_decoder(&next->own);
        free(next->plain.dst);
    }
    free_decoder(&state->own);
    free(state->frames);
    free(state);
}

ps_stream *ps_zstd_open(ps_stream *inner, const ps_frames_ahead *frames_ahead) {
    zstd *state = ps_alloc(1, sizeof *state);
    state->ahead = frames_ahead;
    state->most_frames = frames_ahead ? frames_ahead->most : 0;
    state->frames = ps_alloc(state->most_frames, sizeof *state->frames);
    return ps_stream_layer(
        (ps_stream){.fill = fill, .release = release, .state = state, .name = "zstd", .inner = inner});
}
