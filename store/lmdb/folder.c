#include "store/lmdb/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/files.h"
#include "base/text.h"

enum { POLL_MS = 5, COMMIT_FILE_MOST_BYTES = 1 << 20 };

ps_status ps_folder_has_data(const char *path, bool *has_data, ps_error *error) {
    char *data_path = ps_format("%s/data.mdb", path);
    struct stat info;
    bool exists = stat(data_path, &info) == 0;
    ps_status status = exists || errno == ENOENT ? PS_OK : ps_fail_system(error, "use the store", path);
    *has_data = exists && info.st_size > 0;
    free(data_path);
    return status;
}

static ps_status wait_for_lock(const char *path, int fd, unsigned wait_seconds, ps_error *error) {
    for (unsigned waited_ms = 0; flock(fd, LOCK_EX | LOCK_NB) != 0; waited_ms += POLL_MS) {
        if (errno != EWOULDBLOCK && errno != EINTR)
            return ps_fail_system(error, "lock the store", path);
        if (waited_ms >= wait_seconds * 1000)
            return ps_fail(error, PS_LATER,
                           "another playshare holds the lock on the store %s. Try again later", path);
        nanosleep(&(struct timespec){.tv_nsec = POLL_MS * 1000000L}, NULL);
    }
    return PS_OK;
}

ps_status ps_folder_lock(const char *path, const char *name, unsigned wait_seconds, int *fd,
                         ps_error *error) {
    PS_TRY(ps_folder_create_as(path, PS_PRIVATE_FOLDER, error));
    char *lock_path = ps_format("%s/%s", path, name);
    /* Whoever can open the file can hold the lock, so those who only read the store must not. */
    *fd = open(lock_path, O_WRONLY | O_CREAT | O_CLOEXEC, 0660);
    ps_status status = *fd < 0 ? ps_fail_system(error, "write to the store", path)
                               : wait_for_lock(path, *fd, wait_seconds, error);
    if (status != PS_OK && *fd >= 0) {
        close(*fd);
        *fd = -1;
    }
    free(lock_path);
    return status;
}

bool ps_folder_has_reader_table(const char *path) {
    char *lock_path = ps_format("%s/lock.mdb", path);
    bool exists = ps_path_exists(lock_path);
    free(lock_path);
    return exists;
}

void ps_folder_admit_readers(const char *path) {
    char *lock_path = ps_format("%s/lock.mdb", path), *data_path = ps_format("%s/data.mdb", path);
    struct stat data;
    if (stat(data_path, &data) == 0)
        chmod(lock_path, (data.st_mode & 0444) | (data.st_mode & 0444) >> 1);
    free(lock_path);
    free(data_path);
}

ps_status ps_folder_shut_out(const char *path, int *fd, ps_error *error) {
    char *lock_path = ps_format("%s/lock.mdb", path);
    *fd = open(lock_path, O_RDWR | O_CLOEXEC);
    ps_status status = *fd >= 0 || errno == ENOENT ? PS_OK : ps_fail_system(error, "lock", lock_path);
    free(lock_path);
    /* Each user of LMDB holds a shared lock on the first byte. */
    if (*fd >= 0 && fcntl(*fd, F_SETLK, &(struct flock){.l_type = F_WRLCK, .l_len = 1}) != 0)
        return ps_fail(error, PS_LATER, "another process has %s open. Try again later", path);
    return status;
}

static ps_phrase commit_line(uint64_t commit) {
    ps_phrase number = ps_phrase_of("%" PRIu64, commit);
    return ps_phrase_of("%s %016" PRIx64 "\n", number.text,
                        (uint64_t)XXH3_64bits(number.text, strlen(number.text)));
}

ps_status ps_folder_read_commit(const char *path, const char *name, uint64_t *commit, ps_error *error) {
    char *file = ps_format("%s/%s", path, name);
    ps_buffer line = {0};
    ps_status status = PS_OK;
    *commit = 0;
    if (ps_path_exists(file)) {
        status = ps_file_read(file, COMMIT_FILE_MOST_BYTES, &line, error);
        ps_slice number = {ps_buffer_text(&line), strcspn(ps_buffer_text(&line), " ")};
        if (status != PS_FAILED &&
            !(ps_parse_u64(number, commit) && ps_slice_is(ps_buffer_slice(&line), commit_line(*commit).text)))
            status = ps_fail(
                error, PS_FAILED,
                "%s is damaged. If the rest of the store is known to be current, remove that file", file);
    }
    ps_buffer_free(&line);
    free(file);
    return status;
}

ps_status ps_folder_note_commit(const char *path, const char *name, uint64_t commit, ps_error *error) {
    char *file = ps_format("%s/%s", path, name), *data_path = ps_format("%s/data.mdb", path);
    struct stat data;
    const mode_t mode = stat(data_path, &data) == 0 ? data.st_mode & 0666 : PS_PRIVATE_FILE;
    ps_phrase line = commit_line(commit);
    ps_status status = ps_file_replace_as(file, ps_slice_of(line.text), mode, error);
    free(data_path);
    free(file);
    return status;
}

ps_status ps_folder_reserve_reader_table(const char *path, ps_error *error) {
    enum { TABLE_BYTES = 8192 };
    char *lock_path = ps_format("%s/lock.mdb", path);
    struct stat table;
    /* One that is in use is left alone, since closing it would drop this process's locks on it. */
    const int fd = stat(lock_path, &table) == 0 && table.st_size >= TABLE_BYTES
                       ? -1
                       : open(lock_path, O_RDWR | O_CREAT | O_CLOEXEC, PS_PRIVATE_FILE);
    errno = fd < 0 ? 0 : posix_fallocate(fd, 0, TABLE_BYTES);
    const ps_status status =
        errno == ENOSPC || errno == EDQUOT ? ps_fail_system(error, "write", lock_path) : PS_OK;
    if (fd >= 0)
        close(fd);
    free(lock_path);
    return status;
}
