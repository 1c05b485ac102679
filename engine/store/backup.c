#include "engine/store/backup.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "engine/base/files.h"
#include "engine/store/folder.h"
#include "engine/store/integrity.h"

typedef struct {
    const char *folder;
    char *data;
    char *draft;
    char *draft_data;
    char *draft_lock;
} paths;

static void remove_draft(const paths *to) {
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

static ps_status write_copy(ps_store *store, const paths *to, ps_error *error) {
    remove_draft(to);
    if (mkdir(to->draft, 0700) != 0)
        return ps_fail_system(error, "create the folder", to->draft);
    PS_TRY(ps_store_copy(store, to->draft, error));
    PS_TRY(check_copy(store, to->draft, error));
    PS_TRY(copy_mode(store, to->draft_data, error));
    /* The older copy's number may be higher, and would make this one look damaged. */
    PS_TRY(ps_folder_note_commit(to->folder, 0, error));
    if (rename(to->draft_data, to->data) != 0)
        return ps_fail_system(error, "write", to->data);
    PS_TRY(ps_path_sync(to->folder, error));
    return ps_folder_note_commit(to->folder, ps_store_commit_number(store), error);
}

ps_status ps_store_back_up(ps_store *store, const char *folder, ps_error *error) {
    if (is_same_folder(folder, ps_store_path(store)))
        return ps_fail(error, PS_USAGE, "%s is the store itself. Name another folder", folder);
    int lock_fd;
    PS_TRY(ps_folder_lock(folder, PS_WRITE_LOCK, 0, &lock_fd, error));
    paths to = {folder, ps_format("%s/data.mdb", folder), ps_format("%s/.draft", folder),
                ps_format("%s/.draft/data.mdb", folder), ps_format("%s/.draft/lock.mdb", folder)};
    ps_status status = write_copy(store, &to, error);
    remove_draft(&to);
    close(lock_fd);
    free(to.data);
    free(to.draft);
    free(to.draft_data);
    free(to.draft_lock);
    return status;
}
