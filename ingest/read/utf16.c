#include <stdlib.h>
#include <string.h>

#include "base/encoding.h"
#include "base/memory.h"
#include "ingest/read/stream.h"

enum { INPUT_BYTES = 64 << 10 };

typedef struct {
    ps_utf16 decoder;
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
        PS_TRY(ps_stream_read(stream->inner, state->units, INPUT_BYTES, &count, error));
        if (!ps_utf16_decode(&state->decoder, (ps_slice){state->units, count}, &state->text) || count % 2 ||
            (count < INPUT_BYTES && state->decoder.high_surrogate))
            return ps_fail(error, PS_BAD_INPUT,
                           "the UTF-16 text is broken or cut short. Export it again, as UTF-8");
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
    ps_utf16 decoder;
    if (!ps_utf16_detect(head, &decoder))
        return inner;
    utf16 *state = ps_alloc(1, sizeof *state);
    state->decoder = decoder;
    return ps_stream_layer(
        (ps_stream){.fill = fill, .release = release, .state = state, .name = "UTF-16", .inner = inner});
}
