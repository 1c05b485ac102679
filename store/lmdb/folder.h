/* The files that stand beside LMDB's own in the store's folder: locks, and the last commit's number. */
#ifndef PS_STORE_LMDB_FOLDER_H
#define PS_STORE_LMDB_FOLDER_H

#include "base/buffer.h"

#define PS_WRITE_LOCK "write.lock"

/* Whether LMDB has written anything there. Fails for a path that cannot be a store. */
ps_status ps_folder_has_data(const char *path, bool *has_data, ps_error *error);

/* Creates the folder, and takes the lock file `name` in it, waiting up to `wait_seconds` before PS_LATER.
 * Closing `fd` lets go, and so does the death of the process. */
ps_status ps_folder_lock(const char *path, const char *name, unsigned wait_seconds, int *fd, ps_error *error);

bool ps_folder_has_reader_table(const char *path);
/* A reader must write LMDB's lock file, so a new one is opened to whoever may read the data. */
void ps_folder_admit_readers(const char *path);

/* PS_LATER if a process has the store open. Otherwise none can open it until `fd`, which may be -1, is
 * closed. */
ps_status ps_folder_shut_out(const char *path, int *fd, ps_error *error);

/* One flipped bit can make LMDB go back to its previous commit without a word. This file's number exposes
 * that. */
#define PS_LAST_COMMIT "last-commit"
/* In a backup, the commit that it was copied at. It tells a restored store that it may have missed its own
 * work. */
#define PS_COPIED_AT "copied-at"

/* The number in one of those files, or 0 where there is none. The file is as open as the data. */
ps_status ps_folder_read_commit(const char *path, const char *name, uint64_t *commit, ps_error *error);
ps_status ps_folder_note_commit(const char *path, const char *name, uint64_t commit, ps_error *error);

/* Gives LMDB's lock file its disk space. LMDB maps it, and on a full disk would get a signal for an error. */
ps_status ps_folder_reserve_reader_table(const char *path, ps_error *error);

#endif
