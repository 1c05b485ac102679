#include "store/lmdb/database.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <lmdb.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "base/memory.h"
#include "base/pages.h"
#include "base/spill.h"
#include "store/lmdb/folder.h"
#include "store/lmdb/guard.h"

enum { KEY_BYTES = 17, TRANSACTION_BYTES = 32 << 20, MAP_SLACK_BYTES = 1 << 20, MOST_ATTEMPTS = 24 };

struct ps_database {
    const char *path;
    MDB_env *env;
    MDB_txn *snapshot;
    MDB_dbi table;
};

int ps_key_compare(ps_key left, ps_key right) {
    if (left.kind != right.kind)
        return PS_ORDER(left.kind, right.kind);
    return left.major != right.major ? PS_ORDER(left.major, right.major) : PS_ORDER(left.minor, right.minor);
}

static MDB_val key_value(ps_key key, uint8_t bytes[KEY_BYTES]) {
    uint64_t numbers[] = {htobe64(key.major), htobe64(key.minor)};
    bytes[0] = (uint8_t)key.kind;
    memcpy(bytes + 1, numbers, sizeof numbers);
    return (MDB_val){KEY_BYTES, bytes};
}

static ps_status check(const ps_database *database, int code, ps_error *error) {
    if (code == MDB_SUCCESS)
        return PS_OK;
    if (code == MDB_READERS_FULL)
        return ps_fail(error, PS_LATER, "too many processes are reading the store %s. Try again",
                       database->path);
    /* Each reader locks the byte of the lock file that its process id names. */
    if (code == EAGAIN)
        return ps_fail(error, PS_LATER,
                       "a process with the same id, %ld, has the store %s open from another container. Try "
                       "again later, or give the containers one PID namespace",
                       (long)getpid(), database->path);
    if (code == MDB_PANIC)
        return ps_fail(error, PS_FAILED, "cannot write to the store %s. Check its disk, and run again",
                       database->path);
    if (code > 0 || code == MDB_MAP_FULL)
        return ps_fail(error, PS_FAILED, "cannot use the store %s: %s", database->path, mdb_strerror(code));
    return ps_fail(error, PS_FAILED, "the store %s is damaged: %s. %s", database->path, mdb_strerror(code),
                   PS_DAMAGE_REMEDY);
}

/* LMDB has given up the old map by the time it fails, so nothing could be read afterwards. */
static void resize_map(const ps_database *database, size_t bytes) {
    const int code = mdb_env_set_mapsize(database->env, bytes);
    if (code != MDB_SUCCESS)
        ps_die("cannot map the store %s into memory: %s", database->path, mdb_strerror(code));
}

static int begin(ps_database *database, unsigned flags, MDB_txn **transaction) {
    int code = mdb_txn_begin(database->env, NULL, flags, transaction);
    /* Another process has grown the map. */
    for (int attempt = 0; code == MDB_MAP_RESIZED && attempt < MOST_ATTEMPTS; attempt++) {
        resize_map(database, 0);
        code = mdb_txn_begin(database->env, NULL, flags, transaction);
    }
    return code ? code : mdb_dbi_open(*transaction, NULL, 0, &database->table);
}

static void drop_snapshot(ps_database *database) {
    if (database->snapshot)
        mdb_txn_abort(database->snapshot);
    database->snapshot = NULL;
}

ps_status ps_database_renew(ps_database *database, ps_error *error) {
    drop_snapshot(database);
    return check(database, begin(database, MDB_RDONLY, &database->snapshot), error);
}

ps_status ps_database_create(const char *path, ps_error *error) {
    char *draft = ps_format("%s/.data.mdb.tmp", path), *data = ps_format("%s/data.mdb", path);
    ps_database fresh = {.path = path};
    unlink(draft);
    int code = mdb_env_create(&fresh.env);
    code = code ? code : mdb_env_open(fresh.env, draft, MDB_NOSUBDIR | MDB_NOLOCK, PS_PRIVATE_FILE);
    code = code ? code : mdb_env_sync(fresh.env, true);
    if (code == MDB_SUCCESS && rename(draft, data) != 0)
        code = errno;
    if (fresh.env)
        mdb_env_close(fresh.env);
    free(draft);
    free(data);
    PS_TRY(check(&fresh, code, error));
    /* Or a power cut could keep the note of the first commit, and lose the file that holds it. */
    return ps_path_sync(path, error);
}

ps_status ps_database_open(const char *path, bool writable, ps_database **database, ps_error *error) {
    *database = NULL;
    PS_TRY(ps_folder_reserve_reader_table(path, error));
    ps_database *opened = ps_alloc(1, sizeof *opened);
    opened->path = path;
    int fd = -1, killed_readers;
    int code = mdb_env_create(&opened->env);
    /* The size in the file's header has no checksum, so it is not used. LMDB raises this to what is there. */
    code = code ? code : mdb_env_set_mapsize(opened->env, MAP_SLACK_BYTES);
    code = code ? code
                : mdb_env_open(opened->env, path, MDB_NOTLS | (writable ? 0 : MDB_RDONLY), PS_PRIVATE_FILE);
    code = code ? code : mdb_env_get_fd(opened->env, &fd);
    if (code == MDB_SUCCESS && fcntl(fd, F_SETFD, FD_CLOEXEC) != 0)
        code = errno;
    code = code ? code : mdb_reader_check(opened->env, &killed_readers);
    code = code ? code : begin(opened, MDB_RDONLY, &opened->snapshot);
    ps_status status = check(opened, code, error);
    if (status != PS_OK)
        ps_database_close(opened);
    *database = status == PS_OK ? opened : NULL;
    return status;
}

void ps_database_close(ps_database *database) {
    if (!database)
        return;
    drop_snapshot(database);
    if (database->env)
        mdb_env_close(database->env);
    free(database);
}

ps_status ps_database_get(ps_database *database, ps_key key, ps_slice *value, ps_error *error) {
    uint8_t bytes[KEY_BYTES];
    MDB_val name = key_value(key, bytes), found;
    int code = mdb_get(database->snapshot, database->table, &name, &found);
    *value = code == MDB_SUCCESS ? (ps_slice){found.mv_data, found.mv_size} : (ps_slice){NULL, 0};
    return check(database, code == MDB_NOTFOUND ? MDB_SUCCESS : code, error);
}

/* One transaction's work. */
typedef struct {
    const ps_key *first_orphan;
    const ps_change *bulk;
    size_t bulk_count;
    const ps_change *changes;
    size_t change_count;
} batch;

static int delete_from(const ps_database *database, MDB_txn *transaction, ps_key first) {
    MDB_cursor *cursor = NULL;
    int code = mdb_cursor_open(transaction, database->table, &cursor);
    while (code == MDB_SUCCESS) {
        uint8_t bytes[KEY_BYTES];
        MDB_val name = key_value(first, bytes), value;
        code = mdb_cursor_get(cursor, &name, &value, MDB_SET_RANGE);
        code = code ? code : mdb_cursor_del(cursor, 0);
    }
    mdb_cursor_close(cursor);
    return code == MDB_NOTFOUND ? MDB_SUCCESS : code;
}

/* LMDB takes fresh memory for a large value, whose page faults are best taken at once. */
static int put(const ps_database *database, MDB_txn *transaction, MDB_val *name, ps_slice value,
               unsigned flags) {
    enum { LARGE_VALUE_BYTES = 16 << 10 };
    MDB_val room = {value.size, NULL};
    const int code = mdb_put(transaction, database->table, name, &room, flags | MDB_RESERVE);
    if (code != MDB_SUCCESS)
        return code;
    if (value.size > LARGE_VALUE_BYTES)
        ps_pages_populate(room.mv_data, value.size);
    memcpy(room.mv_data, value.data, value.size);
    return code;
}

static int apply(const ps_database *database, MDB_txn *transaction, const ps_change *changes, size_t count,
                 unsigned flags) {
    for (size_t i = 0; i < count; i++) {
        uint8_t bytes[KEY_BYTES];
        MDB_val name = key_value(changes[i].key, bytes);
        int code = changes[i].value.data ? put(database, transaction, &name, changes[i].value, flags)
                                         : mdb_del(transaction, database->table, &name, NULL);
        if (code != MDB_SUCCESS && code != MDB_NOTFOUND)
            return code;
    }
    return MDB_SUCCESS;
}

typedef struct {
    int fd;
    atomic_bool committed;
} write_back;

static void *keep_disk_busy(void *context) {
    enum { PAUSE_US = 500 };
    write_back *own = context;
    /* Only a hint. It waits for nothing, so a write error is still there for LMDB's own sync to find. */
    for (; !own->committed; usleep(PAUSE_US))
        sync_file_range(own->fd, 0, 0, SYNC_FILE_RANGE_WRITE);
    return NULL;
}

/* LMDB hands all pages to the kernel before it syncs. For many, the disk had better start on the first. */
static int commit(const ps_database *database, MDB_txn *transaction, size_t bytes) {
    write_back own = {0};
    pthread_t helper;
    if (bytes < PS_LARGE_WRITE_BYTES || mdb_env_get_fd(database->env, &own.fd) != MDB_SUCCESS ||
        pthread_create(&helper, NULL, keep_disk_busy, &own) != 0)
        return mdb_txn_commit(transaction);
    const int code = mdb_txn_commit(transaction);
    own.committed = true;
    pthread_join(helper, NULL);
    return code;
}

static int try_batch(ps_database *database, const batch *work, size_t bytes) {
    MDB_txn *transaction = NULL;
    int code = begin(database, 0, &transaction);
    if (code == MDB_SUCCESS && work->first_orphan)
        code = delete_from(database, transaction, *work->first_orphan);
    code = code ? code : apply(database, transaction, work->bulk, work->bulk_count, MDB_APPEND);
    code = code ? code : apply(database, transaction, work->changes, work->change_count, 0);
    if (code == MDB_SUCCESS)
        return commit(database, transaction, bytes);
    if (transaction)
        mdb_txn_abort(transaction);
    return code;
}

static int write_batch(ps_database *database, const batch *work, size_t bytes) {
    MDB_envinfo info;
    int code = mdb_env_info(database->env, &info);
    if (code != MDB_SUCCESS)
        return code;
    if (bytes >= PS_LARGE_WRITE_BYTES)
        ps_pages_prepare_heap(bytes);
    size_t room = 2 * bytes + MAP_SLACK_BYTES;
    code = MDB_MAP_FULL;
    for (int attempt = 0; code == MDB_MAP_FULL && attempt < MOST_ATTEMPTS; attempt++, room *= 2) {
        resize_map(database, (info.me_mapsize + room) / MAP_SLACK_BYTES * MAP_SLACK_BYTES);
        code = try_batch(database, work, bytes);
    }
    return code;
}

ps_status ps_database_write(ps_database *database, ps_key first_orphan, const ps_change *bulk,
                            size_t bulk_count, const ps_change *changes, size_t change_count,
                            ps_error *error) {
    drop_snapshot(database);
    batch work = {.first_orphan = &first_orphan, .bulk = bulk};
    size_t bytes = 0;
    for (size_t i = 0; i < bulk_count; i++) {
        if (bytes >= PS_MIN(TRANSACTION_BYTES, ps_spill_allowance())) {
            PS_TRY(check(database, write_batch(database, &work, bytes), error));
            work = (batch){.bulk = bulk + i};
            bytes = 0;
        }
        bytes += bulk[i].value.size + KEY_BYTES;
        work.bulk_count++;
    }
    work.changes = changes;
    work.change_count = change_count;
    for (size_t i = 0; i < change_count; i++)
        bytes += changes[i].value.size + KEY_BYTES;
    return check(database, write_batch(database, &work, bytes), error);
}

static int list_records(const ps_database *database, ps_change **records, size_t *count) {
    MDB_cursor *cursor = NULL;
    MDB_val name, value;
    int code = mdb_cursor_open(database->snapshot, database->table, &cursor);
    while (code == MDB_SUCCESS && (code = mdb_cursor_get(cursor, &name, &value, MDB_NEXT)) == MDB_SUCCESS) {
        const uint8_t *bytes = name.mv_data;
        uint64_t numbers[2];
        if (name.mv_size != KEY_BYTES) {
            code = MDB_CORRUPTED;
            break;
        }
        memcpy(numbers, bytes + 1, sizeof numbers);
        *PS_APPEND(*records, *count) =
            (ps_change){{(ps_record_kind)bytes[0], be64toh(numbers[0]), be64toh(numbers[1])},
                        {value.mv_data, value.mv_size}};
    }
    mdb_cursor_close(cursor);
    return code == MDB_NOTFOUND ? MDB_SUCCESS : code;
}

ps_status ps_database_copy(ps_database *database, const char *folder, ps_error *error) {
    ps_change *records = NULL;
    size_t count = 0;
    ps_database *copy = NULL;
    ps_status status = check(database, list_records(database, &records, &count), error);
    if (status == PS_OK)
        status = ps_database_open(folder, true, &copy, error);
    if (status == PS_OK)
        status = ps_database_write(copy, (ps_key){0}, records, count, NULL, 0, error);
    ps_database_close(copy);
    free(records);
    return status;
}
