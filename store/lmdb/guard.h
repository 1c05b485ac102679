/* LMDB trusts its file: a flipped bit or a cut-off end can raise a signal. Between these two calls, such a
 * signal becomes a message and exit 1. They nest, and cover every thread. */
#ifndef PS_STORE_LMDB_GUARD_H
#define PS_STORE_LMDB_GUARD_H

void ps_guard_enter(const char *store_path);
void ps_guard_leave(void);

/* The remedy that ends every message about damage. */
#define PS_DAMAGE_REMEDY "Restore it from a backup; nothing was changed"

#endif
