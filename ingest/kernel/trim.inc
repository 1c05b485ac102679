/* Some writers put a space after each comma, and others align their columns. With the spaces taken off, such
 * cells are as quick to read as any. */

enum { TRIM_SAMPLES = 4 };

static bool looks_padded(const char *text, ps_column column, size_t count) {
    bool any = false;
    for (size_t i = 0; i < TRIM_SAMPLES; i++) {
        const ps_span span = ps_span_at(&column, i * count / TRIM_SAMPLES);
        any |= text[span.before + 1] == ' ' || text[span.after - 1 - (text[span.after - 1] == '\r')] == ' ';
    }
    return any;
}

PS_HOT uint64_t filled_bytes(const char *at, size_t size) {
    return lowest_bits(~block_equals(load_block(at), ' '), size);
}

/* It may leave 64 spaces or more at the front. */
PS_HOT ps_span trimmed(const char *text, ps_span span) {
    const uint32_t start = span.before + 1;
    uint32_t end = span.after - (span.after > start && text[span.after - 1] == '\r');
    for (; !PS_LIKELY(end - start <= 64); end -= 64) {
        const uint64_t front = filled_bytes(text + start, 64), back = filled_bytes(text + end - 64, 64);
        if (back)
            return (ps_span){span.before + (front ? lowest_bit(front) : 0),
                             end - (uint32_t)__builtin_clzll(back)};
    }
    const uint64_t filled = filled_bytes(text + start, end - start);
    return filled
               ? (ps_span){span.before + lowest_bit(filled), start + 64 - (uint32_t)__builtin_clzll(filled)}
               : (ps_span){span.before, start};
}

static void trim_columns(ps_text_cells *cells) {
    const char *text = cells->text;
    const size_t count = cells->batch.count;
    for (size_t field = 0; count > 0 && field < PS_FIELDS; field++) {
        const ps_column column = cells->columns[field];
        if (!column.edges || cells->layout->header.inside[field].loose || !looks_padded(text, column, count))
            continue;
        for (size_t row = 0; row < count; row++)
            cells->spans[row][field] = trimmed(text, ps_span_at(&column, row));
        ps_text_use_spans(cells, field, false);
    }
}
