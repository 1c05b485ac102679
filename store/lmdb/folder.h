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

/* One flipped bit can make LMDB go back to its previous commit without a word. This number exposes that.
 * It is 0 where there is no file. */
ps_status ps_folder_last_commit(const char *path, uint64_t *commit, ps_error *error);
ps_status ps_folder_note_commit(const char *path, uint64_t commit, ps_error *error);

#endif
