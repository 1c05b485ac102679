#include "ingest/text/json/key_memo.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "ingest/text/json/syntax.h"

enum { PLACE_BITS = 13, KEY_MOST_BYTES = 64 };

typedef struct ps_key_memo {
    uint64_t file;
    ps_path path;
    size_t size;
    char key[KEY_MOST_BYTES];
    ps_key_meaning meaning;
} memo;

void ps_key_memos_clear(ps_key_memos *memos) {
    memos->file++;
}

void ps_key_memos_free(ps_key_memos *memos) {
    free(memos->items);
    ps_buffer_free(&memos->scratch);
}

static ps_key_meaning work_out(ps_key_memos *memos, const ps_consumer *consumer, ps_path path, ps_slice key) {
    const ps_slice text = ps_json_unescape(key, &memos->scratch);
    char plain[PS_NAME_MAX_BYTES + 1];
    ps_key_meaning meaning = {.looks_like_length =
                                  consumer->wants_hint &&
                                  ps_looks_like_length((ps_slice){plain, ps_name_plain(text, plain)})};
    if (path.loose)
        meaning.below = ps_path_follow(consumer->names, path, text, &meaning.ended);
    return meaning;
}

/* By the key's first and last bytes. Keys that share a place only push each other out. */
static size_t place_of(ps_path path, ps_slice key) {
    const size_t counted = PS_MIN(key.size, sizeof(uint64_t)), surplus_bits = 64 - 8 * counted;
    uint64_t front, back;
    memcpy(&front, key.data, sizeof front);
    memcpy(&back, key.data + key.size - counted, sizeof back);
    return (((front << surplus_bits) + path.loose) * 0x9E3779B97F4A7C15U +
            ((back << surplus_bits) + key.size) * 0xC2B2AE3D27D4EB4FU) >>
           (64 - PLACE_BITS);
}

static inline bool is_for(const memo *known, uint64_t file, const ps_path *path, ps_slice key) {
    return known->file == file && known->size == key.size && known->path.loose == path->loose &&
           known->path.exact == path->exact && known->path.plain_offset == path->plain_offset &&
           known->path.spelled_offset == path->spelled_offset && memcmp(known->key, key.data, key.size) == 0;
}

const ps_key_meaning *ps_key_meaning_of(ps_key_memos *memos, const ps_consumer *consumer, ps_path path,
                                        ps_slice key) {
    if (key.size > KEY_MOST_BYTES) {
        memos->unkept = work_out(memos, consumer, path, key);
        return &memos->unkept;
    }
    if (!memos->items)
        memos->items = ps_alloc(1 << PLACE_BITS, sizeof *memos->items);
    const size_t place = place_of(path, key);
    memo *newer = &memos->items[place], *older = &memos->items[place ^ 1];
    if (is_for(newer, memos->file, &path, key))
        return &newer->meaning;
    if (is_for(older, memos->file, &path, key))
        return &older->meaning;
    if (newer->file == memos->file && newer->size > 0)
        *older = *newer;
    *newer = (memo){memos->file, path, key.size, .meaning = work_out(memos, consumer, path, key)};
    memcpy(newer->key, key.data, key.size);
    return &newer->meaning;
}

bool ps_key_is_idle(ps_key_memos *memos, const ps_consumer *consumer, const ps_path *path, ps_slice key) {
    if (!path->loose && !consumer->wants_hint)
        return true;
    const ps_key_meaning *meaning = ps_key_meaning_of(memos, consumer, *path, key);
    return !meaning->below.loose && !meaning->ended.loose &&
           !(consumer->wants_hint && meaning->looks_like_length);
}
