/* The store: checksummed records in LMDB, under a root that lists every one of them, so that a lost record is
 * noticed as surely as a changed one. A handle reads one snapshot. Its changes wait in memory, where its own
 * reads see them, until ps_store_commit writes all or none. Use from one thread. */
#ifndef PS_STORE_STORE_H
#define PS_STORE_STORE_H

#include "base/codec.h"
#include "store/lmdb/root.h"

typedef struct ps_store ps_store;

/* A missing store is empty, and is not created. Refuses a store with another genesis. */
ps_status ps_store_open(const char *path, int64_t genesis, bool writable, ps_store **store, ps_error *error);
void ps_store_close(ps_store *store);
const char *ps_store_path(const ps_store *store);
int64_t ps_store_genesis(const ps_store *store);
uint64_t ps_store_seed(const ps_store *store);
/* Of the snapshot. 0 for a store that is missing. */
uint64_t ps_store_commit_number(const ps_store *store);
/* Generations are numbered across epochs, in the order in which they were written. */
uint64_t ps_store_next_generation(const ps_store *store);
uint64_t ps_store_take_generation(ps_store *store);

/* Moves to the latest snapshot, and drops changes that wait. Bytes that were read before become invalid. */
ps_status ps_store_refresh(ps_store *store, ps_error *error);
/* Creates the store if need be, shuts out other writers until ps_store_finish, and refreshes. `moved`, which
 * may be NULL, says whether anyone had committed since the last snapshot. */
ps_status ps_store_lock(ps_store *store, bool *moved, ps_error *error);
/* Whether enough blocks wait for a write of their own to be worth its syncs. */
bool ps_store_has_large_write(const ps_store *store);
/* Writes the blocks that wait. Nobody sees them before the commit, and without one the next writer
 * removes them. Bytes that were read before become invalid. */
ps_status ps_store_write_ahead(ps_store *store, ps_error *error);
/* Durable when it returns. Refreshes, and keeps the lock. */
ps_status ps_store_commit(ps_store *store, ps_error *error);
/* Ends work under the lock, whose outcome so far is `status`: commits what waits if that is PS_OK and drops
 * it if not, then lets go of the lock. Returns the first failure. */
ps_status ps_store_finish(ps_store *store, ps_status status, ps_error *error);

/* Checks, and counts, every record but the blocks. */
ps_status ps_store_check_records(ps_store *store, size_t *count, ps_error *error);
/* Writes the snapshot, without free pages, to new LMDB files in an empty folder, durably. */
ps_status ps_store_copy(ps_store *store, const char *folder, ps_error *error);

bool ps_store_has(const ps_store *store, ps_key key);
/* Moves `key` to the first record of its kind at or after it. To go on, raise its minor or major number. */
bool ps_store_seek(const ps_store *store, ps_key *key);
/* Leaves `record` as it is where there is none. */
ps_status ps_store_read(ps_store *store, ps_key key, ps_record_codec *describe, void *record,
                        ps_error *error);
/* Both need the lock. */
void ps_store_write(ps_store *store, ps_key key, ps_record_codec *describe, const void *record);
void ps_store_delete(ps_store *store, ps_key key);

/* Blocks are listed by their generation's record, which holds their checksums. The bytes are borrowed
 * until the commit, and must not be the store's own. Keys must rise. */
void ps_store_write_block(ps_store *store, ps_key key, ps_slice bytes);
/* The bytes last as long as the snapshot. Call inside ps_guard_enter, and check them with ps_store_checksum.
 */
ps_status ps_store_read_block(ps_store *store, ps_key key, ps_slice *bytes, ps_error *error);
uint64_t ps_store_checksum(ps_slice bytes);
ps_status ps_store_damaged(const ps_store *store, const char *what, ps_key key, ps_error *error);

#endif
