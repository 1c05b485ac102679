/* The shapes of the JSON rows seen so far. An exporter writes row after row with the same keys in the same
 * order, so all that lies between two values can be compared as one literal, and only the values need
 * scanning. A row that matches a shape is valid JSON by construction. Shapes with a common start share their
 * steps. */
#ifndef PS_INGEST_JSON_SHAPE_H
#define PS_INGEST_JSON_SHAPE_H

#include "engine/base/buffer.h"

typedef enum { PS_SHAPE_STRING, PS_SHAPE_BARE, PS_SHAPE_ARRAY, PS_SHAPE_END } ps_shape_kind;

enum { PS_STEP_HEAD_BYTES = 32, PS_ANY_SIZE = UINT16_MAX };

/* A literal, then a value. A string's quotes belong to the literals around it. */
typedef struct ps_step {
    char head[PS_STEP_HEAD_BYTES]; /* The literal's start. */
    uint32_t head_mask;            /* One bit for each byte of `head` that counts. */
    uint16_t size;
    uint8_t kind;
    uint8_t field; /* PS_WHOLE_ROW for a value that nobody wants. */
    uint32_t literal_at;
    uint16_t depth;
    uint16_t value_size; /* While all values have had one size; else PS_ANY_SIZE. */
    struct ps_step *next;
    struct ps_step *other; /* To try if this one fails. */
} ps_step;

typedef struct {
    const char *start; /* With a string's quotes. */
    const char *end;
    ps_shape_kind kind;
    unsigned field;
    unsigned depth;
} ps_shape_value;

/* Starts zeroed. */
typedef struct {
    ps_step *first;
    ps_step *steps;
    size_t step_count;
    char *literals;
    size_t literal_bytes;
    ps_shape_value *values; /* Of the row that is being walked. */
    size_t value_count;
    size_t misses_while_full;
} ps_shapes;

/* Before a row is walked. False while there is no room to learn it. */
bool ps_shapes_begin(ps_shapes *shapes);
void ps_shapes_note(ps_shapes *shapes, ps_shape_value value);
/* Once the row has proved valid. */
void ps_shapes_learn(ps_shapes *shapes, ps_slice row);
void ps_shapes_clear(ps_shapes *shapes);
void ps_shapes_free(ps_shapes *shapes);

#endif
