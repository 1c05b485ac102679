#include "base/codec.h"

#include <string.h>

#include "base/memory.h"

void ps_encode(ps_record_codec *describe, const void *record, ps_buffer *out) {
    ps_codec codec = {.out = out};
    describe(&codec, (void *)record);
    PS_ASSERT(!codec.failed);
}

bool ps_decode(ps_record_codec *describe, ps_slice bytes, void *record) {
    ps_codec codec = {.in = bytes};
    describe(&codec, record);
    return !codec.failed && codec.in.size == 0;
}

static ps_slice take(ps_codec *codec, uint64_t size) {
    codec->failed |= size > codec->in.size;
    if (codec->failed)
        return ps_slice_of("");
    ps_slice taken = {codec->in.data, size};
    codec->in = ps_slice_from(codec->in, size);
    return taken;
}

void ps_codec_u64(ps_codec *codec, uint64_t *value) {
    if (codec->out) {
        uint8_t *room = (uint8_t *)ps_buffer_room(codec->out, PS_VARINT_BYTES);
        ps_buffer_grew(codec->out, (size_t)(ps_varint_put(room, *value) - room));
        return;
    }
    const uint8_t *start = (const uint8_t *)codec->in.data;
    const uint8_t *end = codec->in.size ? ps_varint_get(start, start + codec->in.size, value) : NULL;
    take(codec, end ? (uint64_t)(end - start) : UINT64_MAX);
    if (codec->failed)
        *value = 0;
}

void ps_codec_i64(ps_codec *codec, int64_t *value) {
    ps_codec_u64(codec, (uint64_t *)value);
}

static uint64_t at_most(ps_codec *codec, uint64_t value, uint64_t highest) {
    ps_codec_u64(codec, &value);
    codec->failed |= value > highest;
    return codec->failed ? 0 : value;
}

void ps_codec_u32(ps_codec *codec, uint32_t *value) {
    uint64_t coded = at_most(codec, codec->out ? *value : 0, UINT32_MAX);
    if (!codec->out)
        *value = (uint32_t)coded;
}

void ps_codec_bool(ps_codec *codec, bool *value) {
    uint64_t coded = at_most(codec, codec->out && *value, 1);
    if (!codec->out)
        *value = coded;
}

uint32_t ps_codec_choice(ps_codec *codec, uint32_t value, uint32_t limit) {
    return (uint32_t)at_most(codec, value, limit - 1);
}

void ps_codec_bytes(ps_codec *codec, void *bytes, size_t size) {
    if (codec->out) {
        ps_buffer_add(codec->out, bytes, size);
        return;
    }
    ps_slice taken = take(codec, size);
    memset(bytes, 0, size);
    memcpy(bytes, taken.data, taken.size);
}

void ps_codec_slice(ps_codec *codec, ps_slice *slice) {
    uint64_t size = at_most(codec, codec->out ? slice->size : 0, UINT64_MAX);
    if (codec->out)
        ps_buffer_add_slice(codec->out, *slice);
    else
        *slice = take(codec, size);
}

void ps_codec_text(ps_codec *codec, char **text) {
    ps_slice slice = ps_slice_of(codec->out && *text ? *text : "");
    ps_codec_slice(codec, &slice);
    if (!codec->out)
        *text = ps_copy_text(slice.data, slice.size);
}

void ps_codec_buffer(ps_codec *codec, ps_buffer *buffer) {
    ps_slice slice = ps_buffer_slice(buffer);
    ps_codec_slice(codec, &slice);
    if (!codec->out)
        ps_buffer_add_slice(buffer, slice);
}

void ps_codec_mpz(ps_codec *codec, mpz_t value) {
    if (!codec->out) {
        ps_slice bytes;
        ps_codec_slice(codec, &bytes);
        mpz_import(value, bytes.size, 1, 1, 1, 0, bytes.data);
        return;
    }
    PS_ASSERT(mpz_sgn(value) >= 0);
    uint64_t size = mpz_sgn(value) ? (mpz_sizeinbase(value, 2) + 7) / 8 : 0;
    ps_codec_u64(codec, &size);
    mpz_export(ps_buffer_room(codec->out, size), NULL, 1, 1, 1, 0, value);
    ps_buffer_grew(codec->out, size);
}

void *ps_codec_array(ps_codec *codec, void *items, size_t *count, size_t item_size) {
    /* An item takes at least a byte, so a wrong length cannot ask for much memory. */
    uint64_t length = at_most(codec, *count, codec->out ? UINT64_MAX : codec->in.size);
    if (codec->out)
        return items;
    for (*count = 0; *count < length; ++*count)
        items = ps_extend(items, *count, item_size);
    return items;
}
