#ifndef PLAYSHARE_INGEST_PARQUET_VALUE_H
#define PLAYSHARE_INGEST_PARQUET_VALUE_H

#include "ingest/parquet/pages.h"

/* What one stored value means. */

/* As a cell would have it, which is the definition. The text borrows `bytes` or `scratch`. */
ps_cell ps_value_cell(const ps_leaf *leaf, ps_slice bytes, ps_buffer *scratch);

/* The same for a number that ps_pages_take gave, which may be a null's. */
static inline ps_cell ps_page_cell(const ps_pages *column, uint32_t number, ps_buffer *scratch) {
    return number == PS_NULL_VALUE
               ? PS_EMPTY_CELL
               : ps_value_cell(column->leaf, ps_value_at(ps_pages_values(column), column->leaf, number),
                               scratch);
}

static inline bool ps_is_integer(const ps_leaf *leaf) {
    return leaf->meaning == PS_MEANS_NUMBER && leaf->scale == 0 && leaf->type < PS_STORED_BYTES;
}

/* What is stored as INT32 or INT64, before any scale. False if it does not fit. */
static inline bool ps_value_integer(const ps_leaf *leaf, ps_slice bytes, int64_t *value) {
    if (leaf->type == PS_STORED_INT64) {
        memcpy(value, bytes.data, sizeof *value);
        return !leaf->is_unsigned || *value >= 0;
    }
    int32_t narrow;
    memcpy(&narrow, bytes.data, sizeof narrow);
    *value = leaf->is_unsigned ? (int64_t)(uint32_t)narrow : narrow;
    return true;
}

double ps_value_half_float(uint16_t stored);

static inline double ps_value_float(ps_slice bytes) {
    union {
        uint16_t half;
        float single;
        double whole;
    } stored;
    /* Pages have room behind them. */
    memcpy(&stored, bytes.data, sizeof stored);
    return bytes.size == sizeof stored.whole    ? stored.whole
           : bytes.size == sizeof stored.single ? (double)stored.single
                                                : ps_value_half_float(stored.half);
}

/* The whole seconds of a timestamp, a clock or an interval. */
int64_t ps_value_seconds(const ps_leaf *leaf, ps_slice bytes);

/* False unless the bytes are those of a wallet or a UUID. */
static inline bool ps_value_player(const ps_leaf *leaf, ps_slice bytes, ps_player *player) {
    if (leaf->meaning != PS_MEANS_BYTES || (bytes.size != PS_WALLET_BYTES && bytes.size != PS_UUID_BYTES))
        return false;
    *player =
        (ps_player){bytes.size == PS_UUID_BYTES ? PS_TAG_UUID : PS_TAG_WALLET, (const uint8_t *)bytes.data};
    if (leaf->type == PS_STORED_FIXED_BYTES)
        return true;
    /* Old writers do not mark their text. Hardly any wallet could pass for it. */
    const uint8_t *front = player->bytes, *back = front + bytes.size - PS_UUID_BYTES;
    uint8_t any_control = 0;
#pragma omp simd reduction(| : any_control)
    for (size_t i = 0; i < PS_UUID_BYTES; i++)
        any_control |= PS_MIN(front[i], back[i]) < ' ';
    return any_control || !ps_utf8_valid(bytes);
}

#endif
