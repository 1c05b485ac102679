/* The record that lists all others but the blocks, each with its checksum. */
#ifndef PS_STORE_LMDB_ROOT_H
#define PS_STORE_LMDB_ROOT_H

#include "store/lmdb/database.h"

enum { PS_STORE_FORMAT = 1 };

typedef struct {
    ps_key key;
    uint64_t checksum;
    ps_buffer waiting; /* The new value, if there is one. It is not part of the record. */
} ps_root_entry;

typedef struct {
    uint32_t format;
    uint64_t commit;
    uint64_t seed;
    int64_t genesis;
    uint64_t next_generation;
    ps_root_entry *entries; /* By key. */
    size_t count;
} ps_root;

/* To an empty buffer, with a checksum of its own. */
void ps_root_encode(const ps_root *root, ps_buffer *out);
/* False for damage. Of another format, only the version is read. */
bool ps_root_decode(ps_slice bytes, ps_root *root);
void ps_root_free(ps_root *root);

/* The first entry at or after the key, or NULL. */
ps_root_entry *ps_root_seek(const ps_root *root, ps_key key);
ps_root_entry *ps_root_find(const ps_root *root, ps_key key);
/* For a key that is not there. */
ps_root_entry *ps_root_insert(ps_root *root, ps_key key);
void ps_root_remove(ps_root *root, ps_root_entry *entry);

#endif
