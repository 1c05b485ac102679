/* Short JSON rows of one length mostly have their values in the same places. A stencil gives each byte of
 * such a row a range: one byte for a literal, digits for a number, anything printable past the quote for a
 * string. A row that fits, and has no backslash, is valid JSON with the same keys, and its fields need no
 * search. */
#ifndef PS_INGEST_JSON_STENCIL_H
#define PS_INGEST_JSON_STENCIL_H

#include "ingest/json/shape.h"

enum { PS_STENCIL_BYTES = 256, PS_STENCIL_EDGES = 16 };

typedef struct {
    uint8_t lowest[PS_STENCIL_BYTES];
    uint8_t spread[PS_STENCIL_BYTES];
    uint32_t edges[PS_STENCIL_EDGES]; /* The row's spans, counted from the place before it. */
} ps_stencil;

typedef enum { PS_STENCIL_UNTRIED, PS_STENCIL_NONE, PS_STENCIL_READY } ps_stencil_state;

/* By the row's length. Starts zeroed. */
typedef struct {
    uint8_t states[PS_STENCIL_BYTES];
    ps_stencil items[PS_STENCIL_BYTES];
} ps_stencils;

/* Cuts the ranges from a valid row and the values that were noted in it. */
void ps_stencil_cut(ps_stencil *stencil, ps_slice row, const ps_shape_value *values, size_t count);

#endif
