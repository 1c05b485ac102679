#include "store/backup.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "store/integrity.h"
#include "store/lmdb/folder.h"

typedef struct {
    const char *folder;
    char *data;
    char *draft;
    char *draft_data;
    char *draft_lock;
    int exclusion_fd;
} target;

static void remove_draft(const target *to) {
    unlink(to->draft_data);
    unlink(to->draft_lock);
    rmdir(to->draft);
}

static bool is_same_folder(const char *left, const char *right) {
    struct stat a, b;
    return stat(left, &a) == 0 && stat(right, &b) == 0 && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

/* The data holds players' ids, so the copy is no more open than the store. */
static ps_status copy_mode(const ps_store *store, const char *path, ps_error *error) {
    char *original = ps_format("%s/data.mdb", ps_store_path(store));
    struct stat data, folder;
    bool known = stat(original, &data) == 0 && stat(ps_store_path(store), &folder) == 0;
    free(original);
    if (!known)
        return ps_fail_system(error, "read the store", ps_store_path(store));
    mode_t shut_out = (folder.st_mode & S_IXGRP ? 0 : S_IRWXG) | (folder.st_mode & S_IXOTH ? 0 : S_IRWXO);
    /* Some file systems for backups have no modes. */
    chmod(path, data.st_mode & 0666 & ~shut_out);
    return PS_OK;
}

static ps_status check_copy(const ps_store *store, const char *folder, ps_error *error) {
    ps_store *copy;
    ps_checked checked;
    PS_TRY(ps_store_open(folder, ps_store_genesis(store), false, &copy, error));
    ps_status status = ps_store_check(copy, &checked, error);
    ps_store_close(copy);
    return status;
}

/* A store that was lost and begun anew must not replace the backup of the old one. */
static ps_status check_succeeds(const ps_store *store, const char *folder, ps_error *error) {
    ps_store *old;
    if (ps_store_open(folder, ps_store_genesis(store), false, &old, error) != PS_OK)
        return ps_fail(error, error->status, "%s is not replaced, so remove it or name another folder: %s",
                       folder, error->message);
    uint64_t commit = ps_store_commit_number(old);
    bool other = commit > 0 && ps_store_seed(old) != ps_store_seed(store);
    ps_store_close(old);
    if (other || commit > ps_store_commit_number(store))
        return ps_fail(error, PS_REFUSED, "%s holds %s. Name another folder, or remove that one yourself",
                       folder, other ? "another store" : "a later state of this store");
    return PS_OK;
}

static ps_status write_copy(ps_store *store, target *to, ps_error *error) {
    PS_TRY(check_succeeds(store, to->folder, error));
    remove_draft(to);
    if (mkdir(to->draft, 0700) != 0)
        return ps_fail_system(error, "create the folder", to->draft);
    if (ps_store_copy(store, to->draft, error) != PS_OK)
        return ps_fail(
            error, PS_FAILED,
            "the backup could not be written: %s. Is the disk of %s full? The store itself is sound",
            error->message, to->folder);
    if (check_copy(store, to->draft, error) != PS_OK)
        return ps_fail(
            error, PS_FAILED,
            "the copy in %s does not read back as it was written. Check that disk. The store itself is sound",
            to->folder);
    PS_TRY(copy_mode(store, to->draft_data, error));
    PS_TRY(ps_folder_shut_out(to->folder, &to->exclusion_fd, error));
    if (rename(to->draft_data, to->data) != 0)
        return ps_fail_system(error, "write", to->data);
    PS_TRY(ps_path_sync(to->folder, error));
    PS_TRY(ps_folder_note_commit(to->folder, PS_COPIED_AT, ps_store_commit_number(store), error));
    return ps_folder_note_commit(to->folder, PS_LAST_COMMIT, ps_store_commit_number(store), error);
}

ps_status ps_store_back_up(ps_store *store, const char *folder, ps_error *error) {
    if (is_same_folder(folder, ps_store_path(store)))
        return ps_fail(error, PS_USAGE, "%s is the store itself. Name another folder", folder);
    int lock_fd;
    PS_TRY(ps_folder_lock(folder, PS_WRITE_LOCK, 0, &lock_fd, error));
    target to = {folder,
                 ps_format("%s/data.mdb", folder),
                 ps_format("%s/.draft", folder),
                 ps_format("%s/.draft/data.mdb", folder),
                 ps_format("%s/.draft/lock.mdb", folder),
                 -1};
    ps_status status = write_copy(store, &to, error);
    remove_draft(&to);
    if (to.exclusion_fd >= 0)
        close(to.exclusion_fd);
    close(lock_fd);
    free(to.data);
    free(to.draft);
    free(to.draft_data);
    free(to.draft_lock);
    return status;
}
