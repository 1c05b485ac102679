#include "output/bundle/bundle.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "output/bundle/manifest.h"
#include "output/bundle/tables.h"

const char *const ps_bundle_names[PS_BUNDLE_FILES] = {"settle.calldata", "claims.csv", "claims.json",
                                                      "creators.csv",    "games.csv",  "audit.csv",
                                                      "manifest.json"};

static void fill_file(ps_spill *file, ps_buffer *text) {
    ps_spill_drain(file, text);
    ps_spill_finish(file);
    ps_buffer_free(text);
}

void ps_bundle_render(ps_bundle *bundle, const ps_plan *plan) {
    static void (*const writers[PS_FILE_MANIFEST])(const ps_plan *, ps_buffer *) = {
        ps_write_calldata,     ps_write_claims_csv, ps_write_claims_json,
        ps_write_creators_csv, ps_write_games_csv,  NULL};
    ps_hash hashes[PS_FILE_MANIFEST];
    json_t *manifest = NULL, *files = json_object();
#pragma omp parallel for schedule(dynamic)
    for (int i = PS_FILE_MANIFEST; i >= 0; i--) {
        if (i == PS_FILE_MANIFEST) {
            manifest = ps_manifest_json(plan);
            continue;
        }
        if (i == PS_FILE_AUDIT) {
            hashes[i] = bundle->audit_hash;
            continue;
        }
        ps_buffer text = {0};
        writers[i](plan, &text);
        fill_file(&bundle->files[i], &text);
        hashes[i] = ps_keccak(bundle->files[i].bytes.data, bundle->files[i].bytes.size);
    }
    for (size_t i = 0; i < PS_FILE_MANIFEST; i++)
        if (bundle->files[i].bytes.size)
            ps_json_set(files, ps_bundle_names[i], json_string(ps_hash_text(hashes[i]).text));
    ps_json_set(manifest, "files", files);
    ps_buffer text = {0};
    ps_json_add(&text, manifest, true);
    fill_file(&bundle->files[PS_FILE_MANIFEST], &text);
}

char *ps_bundle_path(const char *out, uint32_t epoch) {
    return ps_format("%s%sepoch-%" PRIu32, out, ps_slice_ends(ps_slice_of(out), "/") ? "" : "/", epoch);
}

bool ps_bundle_is_current(const char *out, const ps_plan *plan) {
    char *folder = ps_bundle_path(out, plan->epoch),
         *path = ps_format("%s/%s", folder, ps_bundle_names[PS_FILE_CALLDATA]);
    ps_buffer expected = {0}, found = {0};
    ps_error ignored;
    ps_write_calldata(plan, &expected);
    bool current = ps_file_read(path, expected.size, &found, &ignored) == PS_OK &&
                   ps_slice_equal(ps_buffer_slice(&expected), ps_buffer_slice(&found));
    ps_buffer_free(&expected);
    ps_buffer_free(&found);
    free(path);
    free(folder);
    return current;
}

static bool is_own_name(const char *name) {
    for (size_t i = 0; i < PS_BUNDLE_FILES; i++)
        if (strcmp(name, ps_bundle_names[i]) == 0)
            return true;
    return false;
}

/* Removes a bundle's files from a folder, the calldata first. Other files move to `heir`, if there is one. */
static ps_status clear_folder(const char *path, const char *heir, ps_error *error) {
    DIR *folder = opendir(path);
    if (!folder)
        return errno == ENOENT ? PS_OK : ps_fail_system(error, "remove", path);
    ps_status status = PS_OK;
    for (size_t i = 0; i < PS_BUNDLE_FILES && status == PS_OK; i++)
        if (unlinkat(dirfd(folder), ps_bundle_names[i], 0) != 0 && errno != ENOENT)
            status = ps_fail_system(error, "remove the files of", path);
    for (struct dirent *entry; heir && (entry = readdir(folder));) {
        if (is_own_name(entry->d_name) || strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0)
            continue;
        char *moved = ps_format("%s/%s", heir, entry->d_name);
        if (renameat(dirfd(folder), entry->d_name, AT_FDCWD, moved) != 0)
            status = ps_fail_system(error, "keep", moved);
        free(moved);
    }
    closedir(folder);
    rmdir(path);
    return status;
}

static ps_status write_files(const ps_bundle *bundle, ps_error *error) {
    ps_status status = PS_OK;
    for (int syncing = 0; syncing <= 1; syncing++) {
        for (size_t i = 0; i < PS_BUNDLE_FILES && status == PS_OK; i++) {
            if (bundle->files[i].bytes.size == 0)
                continue;
            char *path = ps_format("%s/%s", bundle->draft_path, ps_bundle_names[i]);
            status = syncing ? ps_path_sync(path, error) : ps_file_write(path, bundle->files[i].bytes, error);
            free(path);
        }
    }
    return status == PS_OK ? ps_path_sync(bundle->draft_path, error) : status;
}

ps_status ps_bundle_draft(ps_bundle *bundle, const char *out, uint32_t epoch, ps_error *error) {
    bundle->path = ps_bundle_path(out, epoch);
    struct stat info;
    bool exists = lstat(bundle->path, &info) == 0;
    if (exists && !S_ISDIR(info.st_mode))
        return ps_fail(error, PS_FAILED, "%s is in the way of the bundle. Move it, or give another --out",
                       bundle->path);
    bundle->draft_path = ps_format("%s/.epoch-%" PRIu32 ".draft", out, epoch);
    /* What a run that was killed left behind. */
    PS_TRY(clear_folder(bundle->draft_path, exists ? bundle->path : NULL, error));
    if (mkdir(bundle->draft_path, 0777) != 0 && errno != EEXIST)
        return ps_fail_system(error, "create the folder", bundle->draft_path);
    return write_files(bundle, error);
}

static ps_status swap_in(const ps_bundle *bundle, ps_error *error) {
    if (rename(bundle->draft_path, bundle->path) == 0)
        return PS_OK;
    if (errno != ENOTEMPTY && errno != EEXIST)
        return ps_fail_system(error, "write", bundle->path);
    if (renameat2(AT_FDCWD, bundle->draft_path, AT_FDCWD, bundle->path, RENAME_EXCHANGE) == 0)
        return clear_folder(bundle->draft_path, bundle->path, error);
    /* Some file systems cannot exchange. There the old bundle goes first. */
    PS_TRY(clear_folder(bundle->path, bundle->draft_path, error));
    return rename(bundle->draft_path, bundle->path) == 0 ? PS_OK
                                                         : ps_fail_system(error, "write", bundle->path);
}

ps_status ps_bundle_place(ps_bundle *bundle, ps_error *error) {
    PS_TRY(swap_in(bundle, error));
    free(bundle->draft_path);
    bundle->draft_path = NULL;
    char *out = ps_path_parent(bundle->path);
    ps_status status = ps_path_sync(out, error);
    free(out);
    return status;
}

void ps_bundle_free(ps_bundle *bundle) {
    ps_error ignored;
    if (bundle->draft_path)
        clear_folder(bundle->draft_path, NULL, &ignored);
    for (size_t i = 0; i < PS_BUNDLE_FILES; i++)
        ps_spill_free(&bundle->files[i]);
    free(bundle->path);
    free(bundle->draft_path);
    *bundle = (ps_bundle){0};
}

ps_status ps_bundle_remove(const char *out, uint32_t epoch, ps_error *error) {
    char *path = ps_bundle_path(out, epoch);
    bool exists = ps_path_exists(path);
    ps_status status = clear_folder(path, NULL, error);
    if (status == PS_OK && exists)
        status = ps_path_sync(ps_path_exists(path) ? path : out, error);
    free(path);
    return status;
}
