#include "ingest/read/paths.h"

#include <dirent.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/memory.h"
#include "base/text.h"

/* The folders on the way down, so that a link back to one of them is not followed for ever. */
typedef struct ancestor {
    dev_t device;
    ino_t inode;
    const struct ancestor *parent;
} ancestor;

static bool is_passed_over(const char *name) {
    static const char *const patterns[] = {".*",
                                           "~$*",
                                           "__MACOSX",
                                           "Thumbs.db",
                                           "desktop.ini",
                                           "_SUCCESS",
                                           "_committed_*",
                                           "_started_*",
                                           "_temporary",
                                           "*_$folder$",
                                           "*manifest",
                                           "*manifest.json",
                                           "*manifest.checksum",
                                           "manifest-*.json"};
    for (size_t i = 0; i < PS_COUNT(patterns); i++)
        if (fnmatch(patterns[i], name, FNM_CASEFOLD) == 0)
            return true;
    return false;
}

static int by_name(const struct dirent **left, const struct dirent **right) {
    return strcmp((*left)->d_name, (*right)->d_name);
}

static ps_status add_path(ps_input_files *files, const char *path, const ancestor *parent, ps_error *error);

static ps_status add_folder(ps_input_files *files, const char *path, const ancestor *self, ps_error *error) {
    for (const ancestor *above = self->parent; above; above = above->parent)
        if (above->device == self->device && above->inode == self->inode)
            return PS_OK;
    struct dirent **entries;
    int count = scandir(path, &entries, NULL, by_name);
    if (count < 0)
        return ps_fail_system(error, "read the folder", path);
    ps_status status = PS_OK;
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        if (is_passed_over(name)) {
            files->passed_over += strcmp(name, ".") != 0 && strcmp(name, "..") != 0;
        } else if (status == PS_OK) {
            char *child = ps_format("%s%s%s", path, ps_slice_ends(ps_slice_of(path), "/") ? "" : "/", name);
            status = add_path(files, child, self, error);
            free(child);
        }
        free(entries[i]);
    }
    free(entries);
    return status;
}

static ps_status add_path(ps_input_files *files, const char *path, const ancestor *parent, ps_error *error) {
    struct stat info = {0};
    if (strcmp(path, "-") != 0 && stat(path, &info) != 0)
        return ps_fail_system(error, "read", path);
    if (S_ISDIR(info.st_mode))
        return add_folder(files, path, &(ancestor){info.st_dev, info.st_ino, parent}, error);
    /* A pipe that lies about in a folder would block the run. */
    if (parent && !S_ISREG(info.st_mode)) {
        files->passed_over++;
        return PS_OK;
    }
    ps_input_file *file = PS_APPEND(files->items, files->count);
    file->name = ps_format("%s", path);
    if (S_ISREG(info.st_mode)) {
        file->size_bytes = (uint64_t)info.st_size;
        file->modified_ns = info.st_mtim.tv_sec * 1000000000 + info.st_mtim.tv_nsec;
    }
    return PS_OK;
}

ps_status ps_paths_add(ps_input_files *files, const char *path, ps_error *error) {
    return add_path(files, path, NULL, error);
}

void ps_paths_free(ps_input_files *files) {
    for (size_t i = 0; i < files->count; i++)
        free(files->items[i].name);
    free(files->items);
    *files = (ps_input_files){0};
}

void ps_add_file_name(ps_buffer *out, const char *name) {
    ps_add_printable(out, ps_slice_of(strcmp(name, "-") == 0 ? "standard input" : name), 1024);
}
