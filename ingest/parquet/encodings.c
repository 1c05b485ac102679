#include "ingest/parquet/encodings.h"

#include "aggregate/marks/width_class.h"
#include "ingest/parquet/footer.h"
#include "ingest/parquet/integers.h"

#define fail_malformed(error) ps_fail_corrupt((error), "a page's values are malformed")

void ps_page_buffer_free(ps_page_buffer *buffer, size_t *spare_bytes) {
    free(buffer->bytes);
    *spare_bytes += buffer->capacity;
    *buffer = (ps_page_buffer){0};
}

ps_status ps_page_room(ps_page_buffer *buffer, uint64_t size, size_t *spare_bytes, char **room,
                       ps_error *error) {
    if (size > INT32_MAX || size > *spare_bytes + buffer->capacity)
        return ps_fail_too_large(error, "a page", size);
    if (!buffer->bytes || size > buffer->capacity) {
        ps_page_buffer_free(buffer, spare_bytes);
        /* The next page is often a little larger, and fresh memory is slow. */
        buffer->capacity = size + PS_MIN(size / 8, (*spare_bytes - size) / 16);
        buffer->bytes = ps_alloc(buffer->capacity + (size_t)2 * PS_PADDING_BYTES, 1);
        *spare_bytes -= buffer->capacity;
    }
    *room = buffer->bytes + PS_PADDING_BYTES;
    return PS_OK;
}

static ps_span span_of(const ps_values *values, const char *start, size_t size) {
    const uint32_t place = (uint32_t)(start - values->text);
    return (ps_span){place - 1, place + (uint32_t)size};
}

static ps_status find_plain_spans(const ps_values *values, ps_slice data, ps_span *spans, ps_error *error) {
    const ps_values own = *values;
    const char *at = data.data, *end = at + data.size;
    uint32_t size;
    memcpy(&size, at, sizeof size);
    size_t i = 0;
    /* While the first size repeats, finding a value need not wait for the size of the one before. */
    for (; i < own.count && memcmp(at, &size, sizeof size) == 0 && sizeof size + size <= (size_t)(end - at);
         at += sizeof size + size)
        spans[i++] = span_of(&own, at + sizeof size, size);
    for (; i < own.count; at += sizeof size + size) {
        memcpy(&size, at, sizeof size);
        if (sizeof size + size > (size_t)(end - at))
            return fail_malformed(error);
        spans[i++] = span_of(&own, at + sizeof size, size);
    }
    return PS_OK;
}

/* Each value is the start of the one before, if `shared` is not NULL, and then some bytes of `data`. */
static ps_status join_pieces(ps_values *values, const uint32_t *shared, const uint32_t *sizes, ps_slice data,
                             ps_span *spans, size_t width, size_t *spare_bytes, ps_error *error) {
    PS_ASSERT(sizes);
    uint64_t total = 0, taken = 0, last = 0;
    for (size_t i = 0; i < values->count; i++) {
        if (shared && shared[i] > last)
            return fail_malformed(error);
        last = (uint64_t)(shared ? shared[i] : 0) + sizes[i];
        total += last;
        taken += sizes[i];
        if (taken > data.size || (width && last != width))
            return fail_malformed(error);
    }
    char *out;
    PS_TRY(ps_page_room(&values->decoded, total, spare_bytes, &out, error));
    values->text = values->decoded.bytes;
    for (size_t i = 0, before = 0; i < values->count; data.data += sizes[i++], out += before) {
        const size_t start = shared ? shared[i] : 0;
        memcpy(out, out - before, start);
        memcpy(out + start, data.data, sizes[i]);
        before = start + sizes[i];
        spans[i] = span_of(values, out, before);
    }
    return PS_OK;
}

static ps_status decode_strings(ps_values *values, const ps_leaf *leaf, int64_t encoding, ps_slice data,
                                size_t *spare_bytes, ps_error *error) {
    const size_t count = values->count;
    char *room;
    if (encoding == PS_PLAIN && count > data.size / sizeof(uint32_t))
        return fail_malformed(error);
    PS_TRY(ps_page_room(&values->places, count * sizeof(ps_span) * (encoding == PS_PLAIN ? 1 : 2),
                        spare_bytes, &room, error));
    ps_span *spans = (void *)room;
    values->spans = spans;
    values->text = values->page.bytes;
    if (encoding == PS_PLAIN)
        return find_plain_spans(values, data, spans, error);
    uint32_t *sizes = (void *)(spans + count), *shared = encoding == PS_DELTA_PREFIXES ? sizes + count : NULL;
    if ((shared && !ps_deltas_take(&data, count, sizeof *shared, (char *)shared)) ||
        !ps_deltas_take(&data, count, sizeof *sizes, (char *)sizes))
        return fail_malformed(error);
    return join_pieces(values, shared, sizes, data, spans, leaf->width, spare_bytes, error);
}

static bool decode_flags(int64_t encoding, ps_slice data, size_t count, char *out) {
    ps_hybrid runs = {ps_slice_from(data, PS_MIN(data.size, sizeof(uint32_t))), .bits = 1};
    if (encoding == PS_PLAIN)
        runs = (ps_hybrid){.bits = 1, .left = 8 * data.size, .packed = data.data};
    for (size_t i = 0; i < count; i++) {
        uint32_t flag;
        if (!ps_hybrid_take(&runs, &flag, 1))
            return false;
        out[i] = (char)flag;
    }
    return true;
}

PS_HOT void interleave(const char *streams, size_t count, size_t width, char *out) {
#pragma omp simd
    for (size_t i = 0; i < count; i++)
#pragma GCC unroll 8
        for (size_t byte = 0; byte < width; byte++)
            out[i * width + byte] = streams[byte * count + i];
}

static bool join_streams(ps_slice data, size_t count, size_t width, char *out) {
    if (data.size != count * width)
        return false;
    /* A constant width lets the loop use vectors. */
    if (width == sizeof(double))
        interleave(data.data, count, sizeof(double), out);
    else if (width == sizeof(float))
        interleave(data.data, count, sizeof(float), out);
    else
        interleave(data.data, count, width, out);
    return true;
}

ps_status ps_values_decode(ps_values *values, const ps_leaf *leaf, int64_t encoding, ps_slice data,
                           size_t *spare_bytes, ps_error *error) {
    const bool is_flag = leaf->type == PS_STORED_BOOLEAN,
               is_integer = leaf->type == PS_STORED_INT32 || leaf->type == PS_STORED_INT64;
    const size_t count = values->count;
    values->spans = NULL;
    values->text = data.data;
    if (count == 0)
        return PS_OK;
    if (leaf->type >= PS_STORED_BYTES && (encoding == PS_DELTA_LENGTHS || encoding == PS_DELTA_PREFIXES ||
                                          (encoding == PS_PLAIN && !leaf->width)))
        return decode_strings(values, leaf, encoding, data, spare_bytes, error);
    if (encoding == PS_PLAIN && !is_flag)
        return count * leaf->width <= data.size ? PS_OK : fail_malformed(error);
    if (is_flag                        ? encoding != PS_PLAIN && encoding != PS_RLE
        : encoding == PS_DELTA_NUMBERS ? !is_integer
                                       : encoding != PS_STREAM_SPLIT || !leaf->width)
        return ps_fail_corrupt(error, "a page's encoding is unknown, or does not fit its column");
    char *out;
    PS_TRY(ps_page_room(&values->decoded, count * leaf->width, spare_bytes, &out, error));
    values->text = out;
    const bool valid = is_flag                        ? decode_flags(encoding, data, count, out)
                       : encoding == PS_DELTA_NUMBERS ? ps_deltas_take(&data, count, leaf->width, out)
                                                      : join_streams(data, count, leaf->width, out);
    return valid ? PS_OK : fail_malformed(error);
}

void ps_values_free(ps_values *values, size_t *spare_bytes) {
    ps_page_buffer_free(&values->page, spare_bytes);
    ps_page_buffer_free(&values->decoded, spare_bytes);
    ps_page_buffer_free(&values->places, spare_bytes);
}
