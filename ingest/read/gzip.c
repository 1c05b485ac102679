#include <isa-l/igzip_lib.h>
#include <stdlib.h>

#include "base/memory.h"
#include "ingest/read/stream.h"

enum { INPUT_BYTES = 128 << 10 };

typedef enum { BETWEEN_MEMBERS, IN_HEADER, IN_BODY } phase;

typedef struct {
    struct inflate_state inflater;
    /* Kept here because ISA-L's own header reader forgets a header that spans two reads. */
    struct isal_gzip_header header;
    phase phase;
    uint8_t input[INPUT_BYTES];
} gzip;

static void start_member(gzip *state) {
    struct inflate_state *inflater = &state->inflater;
    /* Tapes and some uploaders pad with zeros. */
    for (; inflater->avail_in && *inflater->next_in == 0; inflater->avail_in--)
        inflater->next_in++;
    if (inflater->avail_in == 0)
        return;
    isal_inflate_reset(inflater);
    isal_gzip_header_init(&state->header);
    inflater->crc_flag = ISAL_GZIP_NO_HDR_VER;
    state->phase = IN_HEADER;
}

static bool advance(gzip *state) {
    if (state->phase == BETWEEN_MEMBERS)
        start_member(state);
    if (state->phase == IN_HEADER) {
        int code = isal_read_gzip_header(&state->inflater, &state->header);
        if (code != ISAL_DECOMP_OK)
            return code == ISAL_END_INPUT;
        state->phase = IN_BODY;
    }
    if (state->phase == IN_BODY) {
        if (isal_inflate(&state->inflater) != ISAL_DECOMP_OK)
            return false;
        if (state->inflater.block_state == ISAL_BLOCK_FINISH)
            state->phase = BETWEEN_MEMBERS;
    }
    return true;
}

static ps_status fill(ps_stream *stream, char *out, size_t size, size_t *got, ps_error *error) {
    gzip *state = stream->state;
    struct inflate_state *inflater = &state->inflater;
    inflater->next_out = (uint8_t *)out;
    inflater->avail_out = (uint32_t)size;
    for (*got = 0; *got == 0;) {
        if (inflater->avail_in == 0) {
            size_t count;
            PS_TRY(ps_stream_read(stream->inner, (char *)state->input, INPUT_BYTES, &count, error));
            inflater->next_in = state->input;
            inflater->avail_in = (uint32_t)count;
        }
        bool input_ended = inflater->avail_in == 0;
        if (!advance(state))
            return ps_fail(error, PS_BAD_INPUT, "the gzip data is corrupt. Fetch or export the file again");
        *got = size - inflater->avail_out;
        if (input_ended && *got == 0)
            return state->phase == BETWEEN_MEMBERS
                       ? PS_OK
                       : ps_fail(error, PS_BAD_INPUT,
                                 "the gzip data is cut short. Fetch or export the file again");
    }
    return PS_OK;
}

ps_stream *ps_gzip_open(ps_stream *inner) {
    gzip *state = ps_resize(NULL, 1, sizeof *state);
    isal_inflate_init(&state->inflater);
    state->phase = BETWEEN_MEMBERS;
    return ps_stream_layer(
        (ps_stream){.fill = fill, .release = free, .state = state, .name = "gzip", .inner = inner});
}
