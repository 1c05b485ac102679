/* A snapshot file: a store's minute sets and source records in one portable file. docs/formats.md gives the
 * bytes. */
#ifndef PS_STORE_SNAPSHOT_H
#define PS_STORE_SNAPSHOT_H

#include "aggregate/staged.h"
#include "store/store.h"

enum { PS_SNAPSHOT_FORMAT = 1 };

/* Writes the play of the given epochs, atomically. `count` gets how many of them had any. */
ps_status ps_snapshot_export(ps_store *store, const uint32_t *epochs, size_t *count, const char *path,
                             ps_error *error);

/* Stages a file, trusting none of it. Free `staged` even after a failure. */
ps_status ps_snapshot_read(const char *path, int64_t genesis, ps_staged *staged, ps_error *error);

#endif
