#include "base/buffer.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/memory.h"

bool ps_slice_is_any_case(ps_slice slice, const char *text) {
    return slice.size == strlen(text) && (slice.size == 0 || strncasecmp(slice.data, text, slice.size) == 0);
}

int ps_slice_compare(ps_slice left, ps_slice right) {
    size_t shared = PS_MIN(left.size, right.size);
    int order = shared ? memcmp(left.data, right.data, shared) : 0;
    return order ? order : PS_ORDER(left.size, right.size);
}

bool ps_slice_split(ps_slice *rest, char separator, ps_slice *piece) {
    if (rest->size == 0)
        return false;
    const char *end = memchr(rest->data, separator, rest->size);
    *piece = (ps_slice){rest->data, end ? (size_t)(end - rest->data) : rest->size};
    *rest = ps_slice_from(*rest, piece->size + (end != NULL));
    return true;
}

char *ps_buffer_room(ps_buffer *buffer, size_t size) {
    if (!buffer->data || buffer->capacity - buffer->size <= size) {
        buffer->capacity = PS_MAX(buffer->capacity * 2, buffer->size + size + 64);
        buffer->data = ps_resize(buffer->data, buffer->capacity, 1);
    }
    return buffer->data + buffer->size;
}

void ps_buffer_grew(ps_buffer *buffer, size_t size) {
    buffer->size += size;
    buffer->data[buffer->size] = '\0';
}

void ps_buffer_add(ps_buffer *buffer, const void *data, size_t size) {
    char *room = ps_buffer_room(buffer, size);
    if (size)
        memcpy(room, data, size);
    ps_buffer_grew(buffer, size);
}

void ps_buffer_add_slice(ps_buffer *buffer, ps_slice slice) {
    ps_buffer_add(buffer, slice.data, slice.size);
}

void ps_buffer_add_text(ps_buffer *buffer, const char *text) {
    ps_buffer_add(buffer, text, strlen(text));
}

void ps_buffer_add_char(ps_buffer *buffer, char byte) {
    *ps_buffer_room(buffer, 1) = byte;
    ps_buffer_grew(buffer, 1);
}

PS_PRINTF(2, 0) static void add_formatted(ps_buffer *buffer, const char *format, va_list arguments) {
    enum { USUAL_BYTES = 128 };
    va_list again;
    va_copy(again, arguments);
    int size = vsnprintf(ps_buffer_room(buffer, USUAL_BYTES), USUAL_BYTES, format, arguments);
    PS_ASSERT(size >= 0);
    if (size >= USUAL_BYTES)
        vsnprintf(ps_buffer_room(buffer, (size_t)size), (size_t)size + 1, format, again);
    va_end(again);
    ps_buffer_grew(buffer, (size_t)size);
}

void ps_buffer_printf(ps_buffer *buffer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add_formatted(buffer, format, arguments);
    va_end(arguments);
}

ps_slice ps_buffer_slice(const ps_buffer *buffer) {
    return (ps_slice){ps_buffer_text(buffer), buffer->size};
}

const char *ps_buffer_text(const ps_buffer *buffer) {
    return buffer->data ? buffer->data : "";
}

void ps_buffer_clear(ps_buffer *buffer) {
    buffer->size = 0;
    if (buffer->data)
        buffer->data[0] = '\0';
}

void ps_buffer_free(ps_buffer *buffer) {
    free(buffer->data);
    *buffer = (ps_buffer){0};
}

char *ps_format(const char *format, ...) {
    ps_buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    add_formatted(&text, format, arguments);
    va_end(arguments);
    return text.data;
}
