/* The binary form of records. One function describes a record, and both writes and reads it, so that the
 * two cannot drift apart. A read that fails yields zeros and sets `failed`, which is checked at the end. */
#ifndef PS_BASE_CODEC_H
#define PS_BASE_CODEC_H

#include <gmp.h>

#include "base/buffer.h"

typedef struct {
    ps_buffer *out; /* NULL when reading. */
    ps_slice in;
    bool failed;
} ps_codec;

/* Describes one record. When writing, it must leave the record's value as it is. */
typedef void ps_record_codec(ps_codec *codec, void *record);

void ps_encode(ps_record_codec *describe, const void *record, ps_buffer *out);
/* False unless the bytes are exactly one record. Either way the record must be freed as usual. */
bool ps_decode(ps_record_codec *describe, ps_slice bytes, void *record);

void ps_codec_u64(ps_codec *codec, uint64_t *value);
void ps_codec_i64(ps_codec *codec, int64_t *value);
void ps_codec_u32(ps_codec *codec, uint32_t *value);
void ps_codec_bool(ps_codec *codec, bool *value);
/* A value below `limit`, such as an enum's; returns it. */
uint32_t ps_codec_choice(ps_codec *codec, uint32_t value, uint32_t limit);
void ps_codec_bytes(ps_codec *codec, void *bytes, size_t size);
/* Reading borrows from the input. */
void ps_codec_slice(ps_codec *codec, ps_slice *slice);
/* Reading allocates. NULL is written as the empty string. */
void ps_codec_text(ps_codec *codec, char **text);
void ps_codec_buffer(ps_codec *codec, ps_buffer *buffer);
/* Not negative. */
void ps_codec_mpz(ps_codec *codec, mpz_t value);
/* The length of an array. Reading allocates zeroed items, as PS_APPEND would. Returns the array. */
void *ps_codec_array(ps_codec *codec, void *items, size_t *count, size_t item_size);

#define PS_CODEC_ARRAY(codec, items, count) \
    ((items) = ps_codec_array((codec), (items), &(count), sizeof *(items)))

/* Seven bits a byte, lowest first. */
enum { PS_VARINT_BYTES = 10 };

static inline uint8_t *ps_varint_put(uint8_t *at, uint64_t value) {
    for (; value >= 0x80; value >>= 7)
        *at++ = (uint8_t)(value | 0x80);
    *at++ = (uint8_t)value;
    return at;
}

/* The byte after the number, or NULL if it does not end before `end`. */
static inline const uint8_t *ps_varint_get(const uint8_t *at, const uint8_t *end, uint64_t *value) {
    *value = 0;
    for (unsigned shift = 0; at < end && shift < 64; shift += 7) {
        *value |= (uint64_t)(*at & 0x7F) << shift;
        if (*at++ < 0x80)
            return at;
    }
    return NULL;
}

#endif
