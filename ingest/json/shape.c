#include "ingest/json/shape.h"

#include <stdlib.h>
#include <string.h>

#include "engine/base/memory.h"

enum {
    MOST_STEPS = 8192,
    MOST_VALUES = 1024,
    MOST_ALTERNATIVES = 24,
    LITERAL_BYTES = 256 << 10,
    /* Rows may change for good part-way through a file, so a full set that keeps missing is started anew. */
    MISSES_BEFORE_RESTART = 1 << 16
};

void ps_shapes_clear(ps_shapes *shapes) {
    shapes->first = NULL;
    shapes->step_count = shapes->literal_bytes = shapes->misses_while_full = 0;
}

void ps_shapes_free(ps_shapes *shapes) {
    free(shapes->steps);
    free(shapes->literals);
    free(shapes->values);
}

bool ps_shapes_begin(ps_shapes *shapes) {
    if (!shapes->steps) {
        shapes->steps = ps_alloc(MOST_STEPS, sizeof *shapes->steps);
        shapes->literals = ps_alloc(LITERAL_BYTES + PS_STEP_HEAD_BYTES, 1);
        shapes->values = ps_alloc(MOST_VALUES, sizeof *shapes->values);
    }
    if (shapes->misses_while_full > 0 && ++shapes->misses_while_full == MISSES_BEFORE_RESTART)
        ps_shapes_clear(shapes);
    shapes->value_count = 0;
    return shapes->misses_while_full == 0;
}

void ps_shapes_note(ps_shapes *shapes, ps_shape_value value) {
    if (shapes->value_count < MOST_VALUES)
        shapes->values[shapes->value_count++] = value;
}

/* Finds the step among the alternatives at `link`, or adds it. NULL if there is no room. */
static ps_step *step_for(ps_shapes *shapes, ps_step **link, ps_slice literal, const ps_shape_value *value) {
    for (size_t tried = 0; *link; link = &(*link)->other) {
        const ps_step *step = *link;
        if (step->kind == value->kind &&
            ps_slice_equal((ps_slice){shapes->literals + step->literal_at, step->size}, literal))
            return *link;
        if (++tried == MOST_ALTERNATIVES)
            return NULL;
    }
    if (literal.size > UINT16_MAX)
        return NULL;
    if (shapes->step_count == MOST_STEPS || literal.size > LITERAL_BYTES - shapes->literal_bytes) {
        shapes->misses_while_full = 1;
        return NULL;
    }
    size_t head_size = PS_MIN(literal.size, PS_STEP_HEAD_BYTES);
    *link = &shapes->steps[shapes->step_count++];
    **link = (ps_step){.head_mask = (uint32_t)((UINT64_C(1) << head_size) - 1),
                       .size = (uint16_t)literal.size,
                       .kind = (uint8_t)value->kind,
                       .field = (uint8_t)value->field,
                       .literal_at = (uint32_t)shapes->literal_bytes,
                       .depth = (uint16_t)value->depth,
                       .value_size =
                           (uint16_t)(value->end - value->start - (value->kind == PS_SHAPE_STRING ? 2 : 0))};
    memcpy((*link)->head, literal.data, head_size);
    memcpy(shapes->literals + shapes->literal_bytes, literal.data, literal.size);
    shapes->literal_bytes += literal.size;
    return *link;
}

void ps_shapes_learn(ps_shapes *shapes, ps_slice row) {
    if (shapes->value_count == MOST_VALUES)
        return;
    const char *at = row.data, *end = row.data + row.size;
    ps_shapes_note(shapes, (ps_shape_value){end, end, PS_SHAPE_END, 0, 0});
    ps_step **link = &shapes->first;
    for (size_t i = 0; i < shapes->value_count; i++) {
        const ps_shape_value *value = &shapes->values[i];
        size_t quote = value->kind == PS_SHAPE_STRING;
        ps_step *step = step_for(shapes, link, (ps_slice){at, (size_t)(value->start - at) + quote}, value);
        if (!step)
            return;
        at = value->end - quote;
        link = &step->next;
    }
}
