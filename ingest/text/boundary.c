#include "ingest/text/boundary.h"

#include <string.h>

#include "base/memory.h"

enum { NEARBY_CHUNKS = 16, NEARBY_MOST_BYTES = 64 << 10 };

/* A quote that was opened further back than this makes its row too long. The parts then do not meet, and the
 * file is read again in one. */
static bool no_quote_can_be_open(const ps_stream *stream, uint64_t offset, char *room) {
    ps_error error;
    for (size_t seen = 0, size; offset > 0 && seen <= PS_ROW_MAX_BYTES; seen += size, offset -= size) {
        size = PS_MIN(offset, PS_CHUNK_BYTES);
        if (ps_stream_read_at(stream, offset - size, room, size, &error) != PS_OK || memchr(room, '"', size))
            return false;
    }
    return true;
}

/* A line break either ends a row, or lies within quotes. If the text after it comes to the same last row both
 * ways, it does not matter which. */
bool ps_boundary_find(const ps_stream *stream, uint64_t offset, ps_text_cells *cells, uint32_t *edges,
                      ps_buffer *unfinished) {
    const ps_dialect dialect = cells->layout->dialect;
    const size_t size =
        PS_MIN(offset, PS_MIN(NEARBY_CHUNKS * cells->consumer->job->chunk_bytes, NEARBY_MOST_BYTES));
    char *text = cells->own_text + PS_CHUNK_AT;
    ps_error error;
    if (ps_stream_read_at(stream, offset - size, text, size, &error) != PS_OK)
        return false;
    text[size] = '\0';
    char *first_break = memchr(text, dialect.terminator, size);
    if (!first_break)
        return false;
    const size_t from = (size_t)(first_break - text);
    const size_t end = cells->consumer->kernel->scan(dialect, text, from + 1, size, edges, cells->ahead).end;
    ps_buffer_add(unfinished, text + end, size - end);
    if (cells->layout->syntax != PS_CSV)
        return true;
    *first_break = '"';
    return cells->consumer->kernel->scan(dialect, text, from, size, edges, cells->ahead).end == end ||
           no_quote_can_be_open(stream, offset, text);
}
