/* LMDB, with what it asks of its users: map growth, stale readers, bounded transactions. Nothing else in
 * the project calls it. Use from one thread, inside ps_guard_enter. */
#ifndef PS_STORE_LMDB_DATABASE_H
#define PS_STORE_LMDB_DATABASE_H

#include "base/buffer.h"
#include "store/lmdb/guard.h"

/* Part of the store's format. docs/formats.md says what the two numbers of each key are. */
typedef enum {
    PS_RECORD_ROOT = 0,
    PS_RECORD_VAULT = 1,
    PS_RECORD_GENERATION = 2,
    PS_RECORD_SOURCES = 3,
    PS_RECORD_PLAN = 4,
    PS_RECORD_CALL = 5,
    PS_RECORD_EPOCH = 6,
    PS_RECORD_LIST = 7,
    PS_RECORD_SETTLEMENT = 8,
    PS_RECORD_SYNC = 9,
    PS_RECORD_JOURNAL = 10,
    PS_RECORD_SCHEDULE = 11,
    PS_RECORD_PLAN_NOTES = 12,
    PS_RECORD_ALARM = 13,
    PS_RECORD_WATCH = 14,
    PS_RECORD_INCIDENTS = 15,
    PS_RECORD_PRESENCE = 16,
    PS_RECORD_LIST_CHANGES = 17,
    PS_RECORD_READING = 18,
    PS_RECORD_STANDINGS = 19,
    PS_RECORD_SEEN = 20,
    PS_RECORD_PAYMENTS = 21,
    PS_RECORD_BLOCK = 255 /* Last, so that new blocks are appended. */
} ps_record_kind;

typedef struct {
    ps_record_kind kind;
    uint64_t major;
    uint64_t minor;
} ps_key;

int ps_key_compare(ps_key left, ps_key right);

/* A value whose data is NULL deletes the key. */
typedef struct {
    ps_key key;
    ps_slice value;
} ps_change;

/* From here on, the time of a write is that of its bytes, and not that of its syncs. */
enum { PS_LARGE_WRITE_BYTES = 2 << 20 };

typedef struct ps_database ps_database;

/* Puts an empty database into a folder that has none, atomically: LMDB would leave half a header on a full
 * disk. */
ps_status ps_database_create(const char *path, ps_error *error);
/* Opens the folder, which must exist, and takes a snapshot. `path` must outlive it. */
ps_status ps_database_open(const char *path, bool writable, ps_database **database, ps_error *error);
void ps_database_close(ps_database *database);
/* Moves on to the latest snapshot. Values that were read before are no longer valid. */
ps_status ps_database_renew(ps_database *database, ps_error *error);
/* A missing key gives data that is NULL. */
ps_status ps_database_get(ps_database *database, ps_key key, ps_slice *value, ps_error *error);

/* Drops the snapshot and all keys from `first_orphan` on, then writes `bulk` and `changes`. Only `changes`
 * are atomic: LMDB keeps a transaction's pages in memory, so much bulk takes several. Bulk keys must rise. */
ps_status ps_database_write(ps_database *database, ps_key first_orphan, const ps_change *bulk,
                            size_t bulk_count, const ps_change *changes, size_t change_count,
                            ps_error *error);
/* Writes the snapshot to a new database in `folder`. LMDB's own copy would take a later one, and not sync it.
 */
ps_status ps_database_copy(ps_database *database, const char *folder, ps_error *error);

#endif
