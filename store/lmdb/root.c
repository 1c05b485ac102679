#include "store/lmdb/root.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "base/codec.h"
#include "base/memory.h"

static void root_codec(ps_codec *codec, void *record) {
    ps_root *top = record;
    ps_codec_u32(codec, &top->format);
    if (top->format != PS_STORE_FORMAT)
        return;
    ps_codec_u64(codec, &top->commit);
    ps_codec_u64(codec, &top->seed);
    ps_codec_i64(codec, &top->genesis);
    ps_codec_u64(codec, &top->next_generation);
    PS_CODEC_ARRAY(codec, top->entries, top->count);
    for (size_t i = 0; i < top->count; i++) {
        ps_root_entry *item = &top->entries[i];
        item->key.kind = ps_codec_choice(codec, item->key.kind, PS_RECORD_BLOCK);
        ps_codec_u64(codec, &item->key.major);
        ps_codec_u64(codec, &item->key.minor);
        ps_codec_u64(codec, &item->checksum);
    }
}

static XXH64_canonical_t checksum_of(ps_slice bytes) {
    XXH64_canonical_t canonical;
    XXH64_canonicalFromHash(&canonical, XXH3_64bits(bytes.data, bytes.size));
    return canonical;
}

void ps_root_encode(const ps_root *root, ps_buffer *out) {
    ps_encode(root_codec, root, out);
    XXH64_canonical_t checksum = checksum_of(ps_buffer_slice(out));
    ps_buffer_add(out, &checksum, sizeof checksum);
}

bool ps_root_decode(ps_slice bytes, ps_root *root) {
    if (bytes.size < sizeof(XXH64_canonical_t))
        return false;
    ps_slice body = {bytes.data, bytes.size - sizeof(XXH64_canonical_t)};
    XXH64_canonical_t checksum = checksum_of(body);
    return memcmp(body.data + body.size, &checksum, sizeof checksum) == 0 &&
           ps_decode(root_codec, body, root);
}

void ps_root_free(ps_root *root) {
    for (size_t i = 0; i < root->count; i++)
        ps_buffer_free(&root->entries[i].waiting);
    free(root->entries);
}

static size_t place_of(const ps_root *root, ps_key key) {
    size_t low = 0;
    for (size_t high = root->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (ps_key_compare(root->entries[middle].key, key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

ps_root_entry *ps_root_seek(const ps_root *root, ps_key key) {
    size_t at = place_of(root, key);
    return at < root->count ? &root->entries[at] : NULL;
}

ps_root_entry *ps_root_find(const ps_root *root, ps_key key) {
    ps_root_entry *entry = ps_root_seek(root, key);
    return entry && ps_key_compare(entry->key, key) == 0 ? entry : NULL;
}

ps_root_entry *ps_root_insert(ps_root *root, ps_key key) {
    size_t at = place_of(root, key);
    root->entries = ps_extend(root->entries, root->count, sizeof *root->entries);
    ps_root_entry *entry = &root->entries[at];
    memmove(entry + 1, entry, (root->count++ - at) * sizeof *entry);
    *entry = (ps_root_entry){.key = key};
    return entry;
}

void ps_root_remove(ps_root *root, ps_root_entry *entry) {
    ps_buffer_free(&entry->waiting);
    memmove(entry, entry + 1, (size_t)(root->entries + --root->count - entry) * sizeof *entry);
}
