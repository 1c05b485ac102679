#include "base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/string_set.h"

ssize_t ps_read_fully(int fd, void *data, size_t size, off_t offset) {
    size_t done = 0;
    while (done < size) {
        char *at = (char *)data + done;
        ssize_t got =
            offset < 0 ? read(fd, at, size - done) : pread(fd, at, size - done, offset + (off_t)done);
        if (got == 0)
            break;
        if (got < 0 && errno != EINTR)
            return -1;
        done += got > 0 ? (size_t)got : 0;
    }
    return (ssize_t)done;
}

bool ps_write_fully(int fd, const void *data, size_t size, off_t offset) {
    size_t done = 0;
    while (done < size) {
        const char *at = (const char *)data + done;
        ssize_t put =
            offset < 0 ? write(fd, at, size - done) : pwrite(fd, at, size - done, offset + (off_t)done);
        if (put < 0 && errno != EINTR)
            return false;
        done += put > 0 ? (size_t)put : 0;
    }
    return true;
}

ps_status ps_file_read(const char *path, size_t max_bytes, ps_buffer *content, ps_error *error) {
    enum { STEP_BYTES = 1 << 16 };
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return ps_fail_system(error, "read", path);
    struct stat info;
    ps_status status = PS_OK;
    bool too_large = fstat(fd, &info) == 0 && S_ISREG(info.st_mode) && (size_t)info.st_size > max_bytes;
    for (ssize_t got = STEP_BYTES; got == STEP_BYTES && !too_large;) {
        got = ps_read_fully(fd, ps_buffer_room(content, STEP_BYTES), STEP_BYTES, -1);
        if (got < 0)
            status = ps_fail_system(error, "read", path);
        ps_buffer_grew(content, got > 0 ? (size_t)got : 0);
        too_large = content->size > max_bytes;
    }
    if (too_large)
        status = ps_fail(error, PS_BAD_INPUT, "%s is larger than %zu MiB. Is it the right file?", path,
                         max_bytes >> 20);
    close(fd);
    return status;
}

/* A mode of 0 leaves it to the umask. */
static ps_status write_file(const char *path, ps_slice content, mode_t mode, ps_error *error) {
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOFOLLOW, mode ? mode : 0666);
    if (fd < 0)
        return ps_fail_system(error, "write", path);
    /* Some file systems have no modes. */
    if (mode)
        fchmod(fd, mode);
    ps_status status = PS_OK;
    if (!ps_write_fully(fd, content.data, content.size, -1))
        status = ps_fail_system(error, "write", path);
    /* Only a hint: files that are written together then share one journal commit. */
    sync_file_range(fd, 0, 0, SYNC_FILE_RANGE_WRITE);
    if (close(fd) != 0 && status == PS_OK)
        status = ps_fail_system(error, "write", path);
    return status;
}

ps_status ps_file_write(const char *path, ps_slice content, ps_error *error) {
    return write_file(path, content, 0, error);
}

ps_status ps_file_replace(const char *path, ps_slice content, ps_error *error) {
    return ps_file_replace_as(path, content, 0, error);
}

ps_status ps_file_replace_as(const char *path, ps_slice content, mode_t mode, ps_error *error) {
    /* Not the process id, which two containers may share. */
    char *folder = ps_path_parent(path), *draft = ps_format("%s/.%s.%08" PRIx32 ".tmp", folder,
                                                            ps_path_name(path), (uint32_t)ps_random_seed());
    ps_status status;
    PS_CHECK(write_file(draft, content, mode, error));
    PS_CHECK(ps_path_sync(draft, error));
    status = rename(draft, path) == 0 ? ps_path_sync(folder, error) : ps_fail_system(error, "write", path);
done:
    if (status != PS_OK)
        unlink(draft);
    free(draft);
    free(folder);
    return status;
}

bool ps_path_exists(const char *path) {
    struct stat info;
    return lstat(path, &info) == 0;
}

ps_status ps_path_sync(const char *path, ps_error *error) {
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return ps_fail_system(error, "sync", path);
    ps_status status = fsync(fd) == 0 ? PS_OK : ps_fail_system(error, "sync", path);
    close(fd);
    return status;
}

char *ps_path_parent(const char *path) {
    char *copy = ps_format("%s", path);
    char *parent = ps_format("%s", dirname(copy));
    free(copy);
    return parent;
}

const char *ps_path_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

ps_status ps_folder_create(const char *path, ps_error *error) {
    return ps_folder_create_as(path, 0777, error);
}

ps_status ps_folder_create_as(const char *path, mode_t mode, ps_error *error) {
    struct stat info;
    if (stat(path, &info) == 0) {
        errno = ENOTDIR;
        return S_ISDIR(info.st_mode) ? PS_OK : ps_fail_system(error, "use the folder", path);
    }
    char *parent = ps_path_parent(path);
    ps_status status = strcmp(parent, path) == 0 ? PS_OK : ps_folder_create(parent, error);
    if (status == PS_OK && mkdir(path, mode) != 0 && errno != EEXIST)
        status = ps_fail_system(error, "create the folder", path);
    if (status == PS_OK)
        status = ps_path_sync(parent, error);
    free(parent);
    return status;
}

static int open_unnamed(const char *folder) {
    int fd = open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
    if (fd >= 0)
        return fd;
    char *path = ps_format("%s/playshare-XXXXXX", folder);
    fd = mkostemp(path, O_CLOEXEC);
    if (fd >= 0)
        unlink(path);
    free(path);
    return fd;
}

ps_status ps_scratch_open(int *fd, ps_error *error) {
    /* /tmp comes last because it is often memory, which spilling is meant to spare. */
    const char *folders[] = {getenv("TMPDIR"), "/var/tmp", "/tmp"};
    for (size_t i = 0; i < PS_COUNT(folders); i++) {
        *fd = folders[i] && *folders[i] ? open_unnamed(folders[i]) : -1;
        if (*fd >= 0)
            return PS_OK;
    }
    return ps_fail_system(error, "create a scratch file in", "$TMPDIR, /var/tmp or /tmp");
}

void ps_scratch_write(int fd, ps_slice bytes, uint64_t offset) {
    if (!ps_write_fully(fd, bytes.data, bytes.size, (off_t)offset))
        ps_die("cannot write the scratch file: %s. Free some space, or point TMPDIR elsewhere",
               strerror(errno));
}
