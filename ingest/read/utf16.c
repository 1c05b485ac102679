#include <stdlib.h>
#include <string.h>

#include "base/encoding.h"
#include "base/memory.h"
#include "ingest/read/stream.h"

enum { INPUT_BYTES = 64 << 10, UNIT_BYTES = 2 };

typedef struct {
    ps_encoding encoding;
    size_t held; /* The start of a character that the last read cut in two. */
    ps_buffer text;
    size_t text_used;
    char units[INPUT_BYTES];
} utf16;

static ps_status fill(ps_stream *stream, char *out, size_t size, size_t *got, ps_error *error) {
    utf16 *state = stream->state;
    if (state->text_used == state->text.size) {
        size_t count;
        ps_buffer_clear(&state->text);
        state->text_used = 0;
        PS_TRY(ps_stream_read(stream->inner, state->units + state->held, INPUT_BYTES - state->held, &count,
                              error));
        ps_slice rest = {state->units, state->held + count};
        const bool last = rest.size < INPUT_BYTES;
        ps_transcode(state->encoding, &rest, &state->text);
        if (rest.size > (last ? 0 : UNIT_BYTES))
            return ps_fail(error, PS_BAD_INPUT,
                           "the UTF-16 text is broken or cut short. Export it again, as UTF-8");
        memmove(state->units, rest.data, rest.size);
        state->held = rest.size;
    }
    *got = PS_MIN(size, state->text.size - state->text_used);
    memcpy(out, ps_buffer_text(&state->text) + state->text_used, *got);
    state->text_used += *got;
    return PS_OK;
}

static void release(void *state) {
    ps_buffer_free(&((utf16 *)state)->text);
    free(state);
}

ps_stream *ps_utf16_open(ps_stream *inner, ps_slice head) {
    ps_encoding encoding;
    if (!ps_utf16_detect(head, &encoding))
        return inner;
    utf16 *state = ps_alloc(1, sizeof *state);
    state->encoding = encoding;
    return ps_stream_layer(
        (ps_stream){.fill = fill, .release = release, .state = state, .name = "UTF-16", .inner = inner});
}
