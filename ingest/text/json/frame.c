#include "ingest/text/json/frame.h"

#include "base/memory.h"

/* False at a byte that cannot stand there. */
static bool follow(ps_frame *frame, bool array, char *byte) {
    if (*byte == PS_JSON_ROW_END)
        return false;
    if (frame->in_string) {
        frame->in_string = frame->escaped || *byte != '"';
        frame->escaped = !frame->escaped && *byte == '\\';
        return true;
    }
    bool opens = *byte == '[' || *byte == '{', closes = *byte == ']' || *byte == '}';
    if (frame->depth == 0 && *byte != (array ? '[' : '{') && (uint8_t)*byte > ' ')
        return false;
    frame->in_string = *byte == '"';
    if (array && frame->depth == 0 && opens)
        *byte = ' ';
    else if (array ? frame->depth == 1 && (*byte == ',' || *byte == ']') : frame->depth == 0 && *byte == '\n')
        *byte = PS_JSON_ROW_END;
    frame->depth = frame->depth + opens - closes;
    return true;
}

ps_status ps_frame_rows(ps_frame *frame, const ps_kernel *kernel, ps_syntax syntax, char *text, size_t size,
                        bool last, ps_error *error) {
    const bool array = syntax == PS_JSON_ARRAY;
    for (size_t at = 0; at < size;) {
        at = kernel->frame_steps(frame, array, text, at, size);
        for (const size_t end = PS_MIN(size, at + PS_FRAME_STEP_BYTES); at < end; at++)
            if (!follow(frame, array, text + at))
                return ps_fail(error, PS_BAD_INPUT,
                               "not valid JSON at %s. Give one array of objects, or one object a line",
                               ps_quoted((ps_slice){text + at, size - at}).text);
    }
    if (last && frame->depth > 0)
        return ps_fail(error, PS_BAD_INPUT,
                       "the file is cut short: its JSON is never closed. Fetch or export it again");
    return PS_OK;
}
