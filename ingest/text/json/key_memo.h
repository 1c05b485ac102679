/* What the keys of one file's JSON mean. Rows repeat their keys, and comparing one with all the names is
 * slow. */
#ifndef PS_INGEST_TEXT_JSON_KEY_MEMO_H
#define PS_INGEST_TEXT_JSON_KEY_MEMO_H

#include "ingest/rows/consumer.h"

typedef struct {
    ps_path below;          /* The names that go on inside its value. */
    ps_path ended;          /* Those that it completes. */
    bool looks_like_length; /* Only while the consumer wants a hint. */
} ps_key_meaning;

/* Starts zeroed. */
typedef struct {
    struct ps_key_memo *items;
    uint64_t file; /* Memos of earlier files count as empty. */
    ps_key_meaning unkept;
    ps_buffer scratch;
} ps_key_memos;

/* At the start of a file. */
void ps_key_memos_clear(ps_key_memos *memos);
void ps_key_memos_free(ps_key_memos *memos);
/* `key` is a valid string with a byte for each of its quotes, in padded text. The result is good until the
 * next call. */
const ps_key_meaning *ps_key_meaning_of(ps_key_memos *memos, const ps_consumer *consumer, ps_path path,
                                        ps_slice key);
/* Whether a row means the same with any other such key in its place. */
bool ps_key_is_idle(ps_key_memos *memos, const ps_consumer *consumer, const ps_path *path, ps_slice key);

#endif
