/* Matches JSON rows against the shapes of earlier ones. A row ends in a control byte, which is in no literal
 * and no valid value, so nothing here can run past it. */

PS_HOT const char *find_string_end(const char *at) {
    for (;;) {
        uint32_t stops = string_stops(at);
        if (!stops) {
            at += 32;
            continue;
        }
        at += __builtin_ctz(stops);
        if (PS_LIKELY(*at == '"'))
            return at;
        at = *at == '\\' ? ps_json_escape_end(at) : NULL;
        if (!at)
            return NULL;
    }
}

static const char *string_end(const char *at) {
    return find_string_end(at);
}

PS_HOT const char *find_bare_end(const char *at) {
    uint64_t others = above_nine(load_word(at) ^ repeated('0'));
    size_t digits = (size_t)__builtin_ctzll(others | UINT64_C(1) << 63) / 8;
    char next = at[digits];
    if (PS_LIKELY((next == ',' || next == '}') && digits > 0 && (at[0] != '0' || digits == 1)))
        return at + digits;
    return ps_json_bare_end(at);
}

PS_HOT bool starts_with_literal(const ps_shapes *shapes, const ps_step *step, const char *at) {
    if (differences(at, step->head) & step->head_mask)
        return false;
    for (size_t done = PS_STEP_HEAD_BYTES; done < step->size; done += 32)
        if (differences(at + done, shapes->literals + step->literal_at + done) & low_mask(step->size - done))
            return false;
    return true;
}

/* Returns `end`. For a value of the usual size it is worked out from `start`, behind a branch, so that the
 * processor can run ahead to the next step while it still searches for this one's end. */
PS_HOT const char *foreseen_end(ps_step *step, const char *start, const char *end) {
    if (step->value_size == PS_ANY_SIZE)
        return end;
    const char *foreseen = start + step->value_size, *unknown_to_compiler = foreseen;
    __asm__("" : "+r"(unknown_to_compiler));
    if (PS_LIKELY(end == unknown_to_compiler))
        return foreseen;
    step->value_size = PS_ANY_SIZE;
    return end;
}

PS_HOT bool match_row(ps_parser *parser, const char *text, ps_span row, ps_span *spans) {
    const char *at = text + row.before + 1, *row_end = text + row.after;
    for (ps_step *step = parser->shapes.first; step;) {
        const char *start = at + step->size, *end = NULL;
        uint32_t quote = step->kind == PS_SHAPE_STRING;
        if (PS_LIKELY(starts_with_literal(&parser->shapes, step, at))) {
            if (quote)
                end = find_string_end(start);
            else if (step->kind == PS_SHAPE_BARE)
                end = find_bare_end(start);
            else if (step->kind == PS_SHAPE_ARRAY)
                end = memcmp(start, "[]", 2) == 0 ? start + 2
                                                  : ps_json_array_end(parser, start, row_end, step->depth);
            else if (start == row_end)
                return true;
        }
        if (!PS_LIKELY(end)) {
            step = step->other;
            continue;
        }
        spans[step->field] = (ps_span){(uint32_t)(start - text) - 1 - quote, (uint32_t)(end - text) + quote};
        at = foreseen_end(step, start, end);
        step = step->next;
    }
    return false;
}

/* Adds rows while they fit the stencil for their length, and returns the batch's new count. */
APART size_t match_stencils(ps_parser *parser, const uint32_t *edges, size_t count, size_t most) {
    const char *text = parser->text;
    for (; count < most; count++, edges++) {
        const uint32_t before = edges[0], size = edges[1] - before - 1;
        if (size >= PS_STENCIL_BYTES || parser->stencils.states[size] != PS_STENCIL_READY ||
            !fits_stencil(text + before + 1, size, &parser->stencils.items[size]))
            break;
        uint32_t *spans = (uint32_t *)(void *)parser->spans[count];
#pragma omp simd
        for (size_t i = 0; i < PS_STENCIL_EDGES; i++)
            spans[i] = parser->stencils.items[size].edges[i] + before;
    }
    return count;
}

static const uint32_t *match_shapes(ps_parser *parser, const uint32_t *edges, const uint32_t *last) {
    const size_t first = parser->count, most = PS_MIN(PS_BATCH_ROWS, first + (size_t)(last - edges));
    size_t count = first;
    for (; (count = match_stencils(parser, edges + (count - first), count, most)) < most; count++) {
        ps_span *spans = parser->spans[count], row = {edges[count - first], edges[count - first + 1]};
        size_t size = row.after - row.before - 1;
        for (size_t field = 0; field < PS_FIELDS; field++)
            spans[field] = PS_EMPTY_SPAN;
        /* The first row of each length goes to the walker, which cuts its stencil. */
        if ((size < PS_STENCIL_BYTES && parser->stencils.states[size] == PS_STENCIL_UNTRIED) ||
            !match_row(parser, parser->text, row, spans))
            break;
        spans[PS_WHOLE_ROW] = row;
    }
    parser->count = count;
    return edges + (count - first);
}
