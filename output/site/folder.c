#include "output/site/folder.h"

#include <dirent.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "output/bundle/bundle.h"
#include "store/store.h"

enum { MOST_BUNDLE_VIEW_BYTES = 2 << 20 };

ps_phrase ps_version_of(ps_slice content) {
    return ps_phrase_of("%08" PRIx32, (uint32_t)ps_store_checksum(content));
}

ps_status ps_site_folder_open(ps_site_folder *folder, ps_error *error) {
    char *data = ps_format("%s/data", folder->path), *view = ps_format("%s/view", folder->path);
    ps_status status = ps_folder_create(data, error);
    if (status == PS_OK)
        status = ps_folder_create(view, error);
    free(data);
    free(view);
    return status;
}

static bool holds(const char *path, ps_slice content) {
    ps_buffer found = {0};
    ps_error ignored;
    struct stat info;
    const bool same = stat(path, &info) == 0 && (size_t)info.st_size == content.size &&
                      ps_file_read(path, content.size, &found, &ignored) == PS_OK &&
                      ps_slice_equal(ps_buffer_slice(&found), content);
    ps_buffer_free(&found);
    return same;
}

ps_status ps_site_put(ps_site_folder *folder, const char *name, ps_slice content, ps_error *error) {
    char *path = ps_format("%s/%s", folder->path, name),
         *draft = ps_format("%s/view/draft-%08" PRIx32, folder->path, (uint32_t)ps_random_seed());
    ps_status status = PS_OK;
    ps_string_set_add(&folder->kept, ps_slice_of(name));
    if (!holds(path, content)) {
        folder->changed++;
        status = ps_file_write(draft, content, error);
        if (status == PS_OK && rename(draft, path) != 0)
            status = ps_fail_system(error, "write", path);
    }
    free(path);
    free(draft);
    return status;
}

ps_status ps_site_put_view(ps_site_folder *folder, const char *name, ps_slice json, ps_phrase *version,
                           ps_error *error) {
    ps_buffer script = {0};
    ps_buffer_printf(&script, "receiveView(\"%s\", ", name);
    /* So that no title can end a script, wherever the text is put. */
    for (ps_slice part; ps_slice_split(&json, '<', &part);) {
        ps_buffer_add_slice(&script, part);
        ps_buffer_add_text(&script, json.size ? "\\u003c" : ");\n");
    }
    if (version)
        *version = ps_version_of(ps_buffer_slice(&script));
    const ps_status status =
        ps_site_put(folder, ps_phrase_of("view/%s.js", name).text, ps_buffer_slice(&script), error);
    ps_buffer_free(&script);
    return status;
}

static bool is_same_file(const char *left, const char *right) {
    struct stat a, b;
    return stat(left, &a) == 0 && stat(right, &b) == 0 && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

/* A bundle's files are never changed in place, so a link does as well as a copy, and takes no room. */
static ps_status bring_file(ps_site_folder *folder, const char *source, const char *name, ps_error *error) {
    char *path = ps_format("%s/%s", folder->path, name);
    ps_spill content = {0};
    ps_status status = PS_OK;
    if (!ps_path_exists(source)) {
        unlink(path);
    } else if (link(source, path) == 0) {
        folder->changed++;
    } else if (!is_same_file(source, path)) {
        PS_CHECK(ps_spill_read_file(&content, source, "", error));
        status = ps_site_put(folder, name, content.bytes, error);
    }
done:
    ps_spill_free(&content);
    free(path);
    return status;
}

static ps_status bring_bundle(ps_site_folder *folder, const char *source, uint32_t epoch, const char *place,
                              ps_error *error) {
    char *from = ps_bundle_path(source, epoch), *to = ps_format("%s/%s", folder->path, place);
    ps_status status = ps_folder_create(to, error);
    for (size_t i = 0; i < PS_BUNDLE_FILES && status == PS_OK; i++) {
        char *file = ps_format("%s/%s", from, ps_bundle_names[i]);
        status = bring_file(folder, file, ps_phrase_of("%s/%s", place, ps_bundle_names[i]).text, error);
        free(file);
    }
    free(from);
    free(to);
    return status;
}

/* Gives each file's size, or with `whole` its text. */
static ps_status list_bundle(const ps_site_folder *folder, const char *place, bool whole, json_t *files,
                             size_t *total_bytes, ps_error *error) {
    ps_status status = PS_OK;
    for (size_t i = 0; i < PS_BUNDLE_FILES && status == PS_OK; i++) {
        char *path = ps_format("%s/%s/%s", folder->path, place, ps_bundle_names[i]);
        ps_buffer text = {0};
        struct stat info;
        if (stat(path, &info) == 0) {
            status = whole ? ps_file_read(path, MOST_BUNDLE_VIEW_BYTES, &text, error) : PS_OK;
            ps_json_set(files, ps_bundle_names[i],
                        whole ? ps_json_text(ps_buffer_text(&text)) : ps_json_count((uint64_t)info.st_size));
            *total_bytes += (size_t)info.st_size;
        }
        ps_buffer_free(&text);
        free(path);
    }
    return status;
}

static ps_status put_bundle_view(ps_site_folder *folder, const char *place, uint32_t epoch, json_t *account,
                                 ps_error *error) {
    json_t *files = json_object();
    ps_buffer json = {0};
    ps_phrase version = {0};
    ps_status status = list_bundle(folder, place, true, files, &(size_t){0}, error);
    ps_json_add(&json, files, false);
    if (status == PS_OK)
        status = ps_site_put_view(folder, ps_phrase_of("bundle-%" PRIu32, epoch).text, ps_buffer_slice(&json),
                                  &version, error);
    ps_json_set(account, "view", json_string(version.text));
    ps_buffer_free(&json);
    return status;
}

ps_status ps_site_put_bundle(ps_site_folder *folder, const ps_plan *plan, const char *source, bool for_disk,
                             json_t **account, ps_error *error) {
    *account = json_null();
    const bool beside = ps_bundle_is_current(folder->path, plan);
    const ps_phrase place = ps_phrase_of("%sepoch-%" PRIu32, beside ? "" : "view/", plan->epoch);
    if (!beside) {
        char *view = ps_format("%s/view", folder->path);
        /* The operator may have cleared old bundles away, and the site keeps its own. */
        const bool has_copy = ps_bundle_is_current(view, plan);
        free(view);
        source = source && *source && ps_bundle_is_current(source, plan) ? source
                 : ps_bundle_is_current("out", plan)                     ? "out"
                                                                         : NULL;
        if (!source && !has_copy)
            return PS_OK;
        if (source)
            PS_TRY(bring_bundle(folder, source, plan->epoch, place.text, error));
        ps_string_set_add(&folder->kept, ps_slice_of(place.text));
    }
    json_t *sizes = json_object();
    size_t total_bytes = 0;
    *account = json_pack("{ss so}", "folder", place.text, "sizes", sizes);
    PS_TRY(list_bundle(folder, place.text, false, sizes, &total_bytes, error));
    return for_disk && total_bytes <= MOST_BUNDLE_VIEW_BYTES
               ? put_bundle_view(folder, place.text, plan->epoch, *account, error)
               : PS_OK;
}

static void remove_unkept(const ps_site_folder *folder, const char *part, const char *pattern) {
    char *path = ps_format("%s/%s", folder->path, part);
    DIR *listing = opendir(path);
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        char *name = ps_format("%s/%s", part, entry->d_name);
        const ps_slice own = ps_slice_of(entry->d_name);
        uint64_t epoch;
        ps_error ignored;
        if (fnmatch(pattern, entry->d_name, FNM_EXTMATCH) == 0 &&
            !ps_string_set_find(&folder->kept, ps_slice_of(name), NULL) &&
            unlinkat(dirfd(listing), entry->d_name, 0) != 0 && ps_slice_starts(own, "epoch-") &&
            ps_parse_u64(ps_slice_from(own, sizeof "epoch"), &epoch))
            ps_bundle_remove(path, (uint32_t)epoch, &ignored);
        free(name);
    }
    if (listing)
        closedir(listing);
    free(path);
}

void ps_site_tidy(const ps_site_folder *folder) {
    remove_unkept(folder, "data", "@(index|game-+([0-9])|epoch-+([0-9])).js?(on)");
    remove_unkept(folder, "view", "@(game|day|bundle|epoch|draft)-+([0-9a-f])?(.js)");
}
