/* Borrowed bytes, and a growing buffer that owns its own. */
#ifndef PS_BASE_BUFFER_H
#define PS_BASE_BUFFER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "base/error.h"

typedef struct {
    const char *data;
    size_t size;
} ps_slice;

/* Starts zeroed. Once anything was added, `data` ends in a NUL that `size` does not count. */
typedef struct {
    char *data;
    size_t size;
    size_t capacity;
} ps_buffer;

/* These are inline, so that a literal's length and bytes are known to the compiler. */
static inline ps_slice ps_slice_of(const char *text) {
    return (ps_slice){text, strlen(text)};
}

static inline ps_slice ps_slice_from(ps_slice slice, size_t offset) {
    return (ps_slice){slice.data + offset, slice.size - offset};
}

static inline bool ps_slice_equal(ps_slice left, ps_slice right) {
    return left.size == right.size && (left.size == 0 || memcmp(left.data, right.data, left.size) == 0);
}

static inline bool ps_slice_is(ps_slice slice, const char *text) {
    return ps_slice_equal(slice, ps_slice_of(text));
}

static inline bool ps_slice_starts(ps_slice slice, const char *prefix) {
    size_t size = strlen(prefix);
    return slice.size >= size && ps_slice_is((ps_slice){slice.data, size}, prefix);
}

static inline bool ps_slice_ends(ps_slice slice, const char *suffix) {
    size_t size = strlen(suffix);
    return slice.size >= size && ps_slice_is(ps_slice_from(slice, slice.size - size), suffix);
}

bool ps_slice_is_any_case(ps_slice slice, const char *text);
/* Byte order; a prefix comes first. */
int ps_slice_compare(ps_slice left, ps_slice right);
/* Takes the text up to the next `separator` off `rest`. False once nothing is left. */
bool ps_slice_split(ps_slice *rest, char separator, ps_slice *piece);

/* Room for `size` more bytes at the end. ps_buffer_grew says how many were used. */
char *ps_buffer_room(ps_buffer *buffer, size_t size);
void ps_buffer_grew(ps_buffer *buffer, size_t size);
void ps_buffer_add(ps_buffer *buffer, const void *data, size_t size);
void ps_buffer_add_slice(ps_buffer *buffer, ps_slice slice);
void ps_buffer_add_text(ps_buffer *buffer, const char *text);
void ps_buffer_add_char(ps_buffer *buffer, char byte);
void ps_buffer_printf(ps_buffer *buffer, const char *format, ...) PS_PRINTF(2, 3);
ps_slice ps_buffer_slice(const ps_buffer *buffer);
/* Never NULL. */
const char *ps_buffer_text(const ps_buffer *buffer);
void ps_buffer_clear(ps_buffer *buffer);
void ps_buffer_free(ps_buffer *buffer);

/* A new string, which the caller frees. */
__attribute__((returns_nonnull)) char *ps_format(const char *format, ...) PS_PRINTF(1, 2);

#endif
