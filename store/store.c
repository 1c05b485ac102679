#include "store/store.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/memory.h"
#include "base/string_set.h"
#include "store/lmdb/folder.h"
#include "store/lmdb/guard.h"

enum { LOCK_WAIT_SECONDS = 60 };

struct ps_store {
    char *path;
    int64_t genesis;
    uint64_t seed_if_new;
    bool writable;
    int lock_fd;
    ps_database *database; /* NULL while the store is missing. */
    ps_root root;
    uint64_t first_new_generation;
    ps_change *blocks;
    size_t block_count;
    ps_change *changes; /* Deletions, until the commit adds the rest. */
    size_t change_count;
};

uint64_t ps_store_checksum(ps_slice bytes) {
    return XXH3_64bits(bytes.data, bytes.size);
}

ps_status ps_store_damaged(const ps_store *store, const char *what, ps_key key, ps_error *error) {
    return ps_fail(error, PS_FAILED, "the store %s is damaged: record %d/%" PRIu64 "/%" PRIu64 " %s. %s",
                   store->path, (int)key.kind, key.major, key.minor, what, PS_DAMAGE_REMEDY);
}

static void forget_snapshot(ps_store *store) {
    ps_root_free(&store->root);
    store->root = (ps_root){.format = PS_STORE_FORMAT, .seed = store->seed_if_new, .genesis = store->genesis};
    store->block_count = store->change_count = 0;
}

static ps_status read_root(ps_store *store, ps_error *error) {
    ps_key key = {.kind = PS_RECORD_ROOT};
    ps_slice value;
    PS_TRY(ps_database_get(store->database, key, &value, error));
    if (!value.data)
        return PS_OK;
    bool intact = ps_root_decode(value, &store->root);
    if (store->root.format > PS_STORE_FORMAT)
        return ps_fail(error, PS_FAILED,
                       "the store %s has format version %" PRIu32
                       ", and this playshare knows version %d. Upgrade "
                       "playshare",
                       store->path, store->root.format, PS_STORE_FORMAT);
    return intact ? PS_OK : ps_store_damaged(store, "fails its checksum", key, error);
}

static ps_status open_database(ps_store *store, ps_error *error) {
    bool first_use = !ps_folder_has_reader_table(store->path);
    ps_status status = ps_database_open(store->path, store->writable, &store->database, error);
    if (first_use)
        ps_folder_admit_readers(store->path);
    return status;
}

static ps_status take_snapshot(ps_store *store, ps_error *error) {
    bool has_data;
    if (store->database) {
        PS_TRY(ps_database_renew(store->database, error));
    } else {
        PS_TRY(ps_folder_has_data(store->path, &has_data, error));
        if (!has_data)
            return PS_OK;
        PS_TRY(open_database(store, error));
    }
    return read_root(store, error);
}

ps_status ps_store_refresh(ps_store *store, ps_error *error) {
    uint64_t last_commit;
    forget_snapshot(store);
    /* Before the snapshot, since a writer notes its commit after making it. */
    PS_TRY(ps_folder_read_commit(store->path, PS_LAST_COMMIT, &last_commit, error));
    ps_guard_enter(store->path);
    ps_status status = take_snapshot(store, error);
    ps_guard_leave();
    PS_TRY(status);
    store->first_new_generation = store->root.next_generation;
    if (store->root.commit < last_commit)
        return ps_fail(error, PS_FAILED,
                       "the store %s is damaged: it holds commit %" PRIu64 ", but %" PRIu64 " was made. %s",
                       store->path, store->root.commit, last_commit, PS_DAMAGE_REMEDY);
    if (store->root.genesis != store->genesis)
        return ps_fail(error, PS_REFUSED,
                       "the store %s belongs to epoch.genesis = %" PRId64 ", not %" PRId64
                       ". Set that, or use "
                       "another --store",
                       store->path, store->root.genesis, store->genesis);
    return PS_OK;
}

ps_status ps_store_open(const char *path, int64_t genesis, bool writable, ps_store **store, ps_error *error) {
    *store = ps_alloc(1, sizeof **store);
    **store = (ps_store){.path = ps_format("%s", path),
                         .genesis = genesis,
                         .seed_if_new = ps_random_seed(),
                         .writable = writable,
                         .lock_fd = -1};
    ps_status status = ps_store_refresh(*store, error);
    if (status != PS_OK) {
        ps_store_close(*store);
        *store = NULL;
    }
    return status;
}

static void unlock(ps_store *store) {
    if (store->lock_fd >= 0)
        close(store->lock_fd);
    store->lock_fd = -1;
}

void ps_store_close(ps_store *store) {
    if (!store)
        return;
    forget_snapshot(store);
    ps_database_close(store->database);
    unlock(store);
    free(store->blocks);
    free(store->changes);
    free(store->path);
    free(store);
}

const char *ps_store_path(const ps_store *store) {
    return store->path;
}

int64_t ps_store_genesis(const ps_store *store) {
    return store->genesis;
}

uint64_t ps_store_seed(const ps_store *store) {
    return store->root.seed;
}

uint64_t ps_store_commit_number(const ps_store *store) {
    return store->root.commit;
}

uint64_t ps_store_next_generation(const ps_store *store) {
    return store->root.next_generation;
}

uint64_t ps_store_take_generation(ps_store *store) {
    return store->root.next_generation++;
}

ps_status ps_store_lock(ps_store *store, bool *moved, ps_error *error) {
    PS_ASSERT(store->writable && store->lock_fd < 0);
    uint64_t seen = store->root.commit;
    PS_TRY(ps_folder_lock(store->path, PS_WRITE_LOCK, LOCK_WAIT_SECONDS, &store->lock_fd, error));
    PS_TRY(ps_store_refresh(store, error));
    if (moved)
        *moved = store->root.commit != seen;
    return PS_OK;
}

ps_status ps_store_finish(ps_store *store, ps_status status, ps_error *error) {
    if (status == PS_OK)
        status = ps_store_commit(store, error);
    ps_error later;
    if (status != PS_OK && ps_store_refresh(store, &later) != PS_OK)
        ps_die("%s", later.message);
    unlock(store);
    return status;
}

static void add_change(ps_store *store, ps_key key, ps_slice value) {
    PS_ASSERT(store->lock_fd >= 0);
    *PS_APPEND(store->changes, store->change_count) = (ps_change){key, value};
}

static ps_status create_database(ps_store *store, ps_error *error) {
    PS_TRY(ps_database_create(store->path, error));
    return open_database(store, error);
}

/* Writes the blocks that wait, and the first so many changes. */
static ps_status write_waiting(ps_store *store, size_t change_count, ps_error *error) {
    ps_guard_enter(store->path);
    ps_status status = store->database ? PS_OK : create_database(store, error);
    if (status == PS_OK)
        status = ps_database_write(store->database, (ps_key){PS_RECORD_BLOCK, store->first_new_generation, 0},
                                   store->blocks, store->block_count, store->changes, change_count, error);
    ps_guard_leave();
    return status;
}

bool ps_store_has_large_write(const ps_store *store) {
    size_t bytes = 0;
    for (size_t i = 0; i < store->block_count; i++)
        bytes += store->blocks[i].value.size;
    return bytes >= PS_LARGE_WRITE_BYTES;
}

ps_status ps_store_write_ahead(ps_store *store, ps_error *error) {
    PS_TRY(write_waiting(store, 0, error));
    store->block_count = 0;
    /* So that the commit does not take them for orphans. */
    store->first_new_generation = store->root.next_generation;
    ps_guard_enter(store->path);
    const ps_status status = ps_database_renew(store->database, error);
    ps_guard_leave();
    return status;
}

static ps_status write_changes(ps_store *store, ps_error *error) {
    ps_buffer top = {0};
    store->root.commit++;
    ps_root_encode(&store->root, &top);
    add_change(store, (ps_key){.kind = PS_RECORD_ROOT}, ps_buffer_slice(&top));
    const ps_status status = write_waiting(store, store->change_count, error);
    ps_buffer_free(&top);
    return status;
}

ps_status ps_store_commit(ps_store *store, ps_error *error) {
    for (size_t i = 0; i < store->root.count; i++)
        if (store->root.entries[i].waiting.data)
            add_change(store, store->root.entries[i].key, ps_buffer_slice(&store->root.entries[i].waiting));
    if (store->change_count == 0)
        return PS_OK;
    PS_TRY(write_changes(store, error));
    if (ps_folder_note_commit(store->path, PS_LAST_COMMIT, store->root.commit, error) != PS_OK)
        return ps_fail(error, PS_FAILED, "%s. The change is stored: run the same command again",
                       error->message);
    return ps_store_refresh(store, error);
}

bool ps_store_has(const ps_store *store, ps_key key) {
    return ps_root_find(&store->root, key) != NULL;
}

bool ps_store_seek(const ps_store *store, ps_key *key) {
    const ps_root_entry *item = ps_root_seek(&store->root, *key);
    if (!item || item->key.kind != key->kind)
        return false;
    *key = item->key;
    return true;
}

ps_status ps_store_read_block(ps_store *store, ps_key key, ps_slice *bytes, ps_error *error) {
    PS_TRY(ps_database_get(store->database, key, bytes, error));
    return bytes->data ? PS_OK : ps_store_damaged(store, "is missing", key, error);
}

static ps_status checked_value(ps_store *store, const ps_root_entry *item, ps_slice *value, ps_error *error) {
    ps_guard_enter(store->path);
    ps_status status = ps_store_read_block(store, item->key, value, error);
    if (status == PS_OK && ps_store_checksum(*value) != item->checksum)
        status = ps_store_damaged(store, "fails its checksum", item->key, error);
    ps_guard_leave();
    return status;
}

ps_status ps_store_check_records(ps_store *store, size_t *count, ps_error *error) {
    ps_slice value;
    for (*count = 0; *count < store->root.count; ++*count)
        PS_TRY(checked_value(store, &store->root.entries[*count], &value, error));
    return PS_OK;
}

ps_status ps_store_copy(ps_store *store, const char *folder, ps_error *error) {
    ps_guard_enter(store->path);
    ps_status status = ps_database_copy(store->database, folder, error);
    ps_guard_leave();
    return status;
}

ps_status ps_store_read(ps_store *store, ps_key key, ps_record_codec *describe, void *record,
                        ps_error *error) {
    const ps_root_entry *item = ps_root_find(&store->root, key);
    if (!item)
        return PS_OK;
    ps_slice value = ps_buffer_slice(&item->waiting);
    if (!item->waiting.data)
        PS_TRY(checked_value(store, item, &value, error));
    return ps_decode(describe, value, record) ? PS_OK : ps_store_damaged(store, "cannot be read", key, error);
}

void ps_store_write(ps_store *store, ps_key key, ps_record_codec *describe, const void *record) {
    PS_ASSERT(store->lock_fd >= 0);
    ps_buffer value = {0};
    ps_encode(describe, record, &value);
    ps_root_entry *item = ps_root_find(&store->root, key);
    if (!item) {
        item = ps_root_insert(&store->root, key);
    } else if (item->checksum == ps_store_checksum(ps_buffer_slice(&value))) {
        ps_buffer_free(&value);
        return;
    }
    ps_buffer_free(&item->waiting);
    item->waiting = value;
    item->checksum = ps_store_checksum(ps_buffer_slice(&value));
}

void ps_store_delete(ps_store *store, ps_key key) {
    ps_root_entry *item = ps_root_find(&store->root, key);
    if (item)
        ps_root_remove(&store->root, item);
    if (item || key.kind == PS_RECORD_BLOCK)
        add_change(store, key, (ps_slice){NULL, 0});
}

void ps_store_write_block(ps_store *store, ps_key key, ps_slice bytes) {
    PS_ASSERT(store->lock_fd >= 0 && key.kind == PS_RECORD_BLOCK && key.major >= store->first_new_generation);
    *PS_APPEND(store->blocks, store->block_count) = (ps_change){key, bytes};
}
