#include "ingest/read/rewrite.h"

#include <string.h>

#include "base/memory.h"

enum { INPUT_BYTES = 64 << 10 };

typedef enum { OUTSIDE, AT_START, QUOTED, ESCAPED, CLOSED } place;

typedef struct rewriter {
    /* `out` has room for twice the text. Returns its new end. */
    char *(*rewrite)(struct rewriter *state, ps_slice text, char *out);
    ps_dialect dialect;
    place at;
    ps_buffer input;
    ps_buffer output;
    size_t output_used;
} rewriter;

/* No valid JSON has a '{' after a '}', so depth does not matter. CLOSED stands for just after a '}'. */
static char *separate(rewriter *state, ps_slice text, char *out) {
    place at = state->at;
    for (size_t i = 0; i < text.size; i++) {
        const char byte = text.data[i];
        if (at == CLOSED && byte == '{')
            *out++ = '\n';
        *out++ = byte;
        if (byte == '\n')
            at = OUTSIDE;
        else if (at == QUOTED)
            at = byte == '"' ? OUTSIDE : byte == '\\' ? ESCAPED : QUOTED;
        else if (at == ESCAPED || byte == '"')
            at = QUOTED;
        else if (byte != ' ' && byte != '\t')
            at = byte == '}' ? CLOSED : OUTSIDE;
    }
    state->at = at;
    return out;
}

static char *unescape(rewriter *state, ps_slice text, char *out) {
    place at = state->at;
    for (size_t i = 0; i < text.size; i++) {
        const char byte = text.data[i];
        if (at == ESCAPED && byte != '\\')
            *out++ = byte == '"' ? '"' : '\\';
        if (at != QUOTED || byte != '\\')
            *out++ = byte;
        if (at == QUOTED)
            at = byte == '"' ? CLOSED : byte == '\\' ? ESCAPED : QUOTED;
        else if (at == ESCAPED || (byte == '"' && at != OUTSIDE))
            at = QUOTED;
        else if (byte == state->dialect.delimiter || byte == state->dialect.terminator)
            at = AT_START;
        else if (byte != ' ')
            at = OUTSIDE;
    }
    state->at = at;
    return out;
}

static void add_rewritten(ps_buffer *out, rewriter *state, ps_slice text) {
    char *room = ps_buffer_room(out, 2 * text.size);
    ps_buffer_grew(out, (size_t)(state->rewrite(state, text, room) - room));
}

bool ps_objects_touch(ps_slice text) {
    if (!memmem(text.data, text.size, "}{", 2) && !memmem(text.data, text.size, "} {", 3))
        return false;
    ps_buffer out = {0};
    add_rewritten(&out, &(rewriter){.rewrite = separate}, text);
    const bool any = out.size > text.size;
    ps_buffer_free(&out);
    return any;
}

void ps_add_unescaped_csv(ps_buffer *out, ps_slice text, ps_dialect dialect) {
    add_rewritten(out, &(rewriter){unescape, dialect, .at = AT_START}, text);
}

static ps_status fill(ps_stream *stream, char *out, size_t size, size_t *got, ps_error *error) {
    rewriter *state = stream->state;
    for (size_t count = 1; count > 0 && state->output_used == state->output.size;) {
        char *room = ps_buffer_room(&state->input, INPUT_BYTES);
        PS_TRY(ps_stream_read(stream->inner, room, INPUT_BYTES, &count, error));
        ps_buffer_clear(&state->output);
        state->output_used = 0;
        add_rewritten(&state->output, state, (ps_slice){room, count});
    }
    *got = PS_MIN(size, state->output.size - state->output_used);
    memcpy(out, ps_buffer_text(&state->output) + state->output_used, *got);
    state->output_used += *got;
    return PS_OK;
}

static void release(void *state) {
    ps_buffer_free(&((rewriter *)state)->input);
    ps_buffer_free(&((rewriter *)state)->output);
    free(state);
}

static ps_stream *open_layer(ps_stream *inner, const char *name, rewriter state) {
    return ps_stream_layer((ps_stream){.fill = fill,
                                       .release = release,
                                       .state = ps_duplicate(&state, 1, sizeof state),
                                       .name = name,
                                       .inner = inner});
}

ps_stream *ps_separating_open(ps_stream *inner) {
    return open_layer(inner, "one run without line breaks", (rewriter){.rewrite = separate});
}

ps_stream *ps_unescaping_open(ps_stream *inner, ps_dialect dialect) {
    return open_layer(inner, "backslash escapes", (rewriter){unescape, dialect, .at = AT_START});
}
