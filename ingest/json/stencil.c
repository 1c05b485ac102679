#include "ingest/json/stencil.h"

#include <string.h>

#include "engine/base/text.h"

static void allow(ps_stencil *stencil, size_t at, uint8_t lowest, uint8_t highest) {
    stencil->lowest[at] = lowest;
    stencil->spread[at] = highest - lowest;
}

void ps_stencil_cut(ps_stencil *stencil, ps_slice row, const ps_shape_value *values, size_t count) {
    memcpy(stencil->lowest, row.data, row.size);
    memset(stencil->spread, 0, row.size);
    memset(stencil->spread + row.size, UINT8_MAX, PS_STENCIL_BYTES - row.size);
    for (const ps_shape_value *value = values; value < values + count; value++) {
        for (const char *at = value->start; at < value->end; at++) {
            bool leads_digits = at == value->start + (*value->start == '-') && ps_is_digit(at[1]);
            if (value->kind == PS_SHAPE_BARE && ps_is_digit(*at))
                allow(stencil, (size_t)(at - row.data), leads_digits ? '1' : '0', '9');
            else if (value->kind == PS_SHAPE_STRING && (uint8_t)*at > '"')
                allow(stencil, (size_t)(at - row.data), '"' + 1, UINT8_MAX);
        }
    }
}
