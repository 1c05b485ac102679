#include "ingest/worker/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <omp.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/files.h"
#include "base/memory.h"
#include "ingest/worker/channel.h"

enum { PROGRESS_MS = 100, ANSWERS_AHEAD = 16 };

struct ps_worker {
    const ps_input_file *files;
    size_t file_count;
    size_t next_file;
    pid_t pid; /* 0 unless it is still to be waited for. */
    int sockets[2];
    int job_fd;
    int spool_fd;
    int scratch_fd;
    ps_worker_shared *shared;
    ps_error start_error;
};

/* The rest of the environment may hold the key to a node, or bind threads, which the confined worker may not
 * do. The caller frees the list. */
static char **worker_environment(void) {
    static const char *const prefixes[] = {"PLAYSHARE_KERNEL=",
                                           "OMP_WAIT_POLICY=",
                                           "OMP_STACKSIZE=",
                                           "OMP_THREAD_LIMIT=",
                                           "GOMP_SPINCOUNT=",
                                           "LD_",
                                           "ASAN_",
                                           "UBSAN_",
                                           "GCOV_",
                                           "QEMU_"};
    char **kept = NULL;
    size_t count = 0;
    for (char **entry = environ; *entry; entry++)
        for (size_t i = 0; i < PS_COUNT(prefixes); i++)
            if (ps_slice_starts(ps_slice_of(*entry), prefixes[i]))
                *PS_APPEND(kept, count) = *entry;
    /* A thread that spun would hold up one that is just starting. The user's own setting comes first. */
    static char passive[] = "OMP_WAIT_POLICY=passive";
    *PS_APPEND(kept, count) = passive;
    return ps_extend(kept, count, sizeof *kept);
}

static int spawn(ps_worker *child) {
    const int sources[PS_WORKER_FDS] = {child->sockets[1], child->job_fd, child->spool_fd, child->scratch_fd};
    int above =
        PS_MAX(PS_MAX(sources[0], sources[1]), PS_MAX(sources[2], PS_MAX(sources[3], PS_SCRATCH_FD))) + 1;
    posix_spawn_file_actions_t actions;
    int code = posix_spawn_file_actions_init(&actions);
    if (code)
        return code;
    /* By way of higher numbers, so that none is overwritten before it has been moved. */
    for (int i = 0; i < PS_WORKER_FDS; i++)
        code = code ? code : posix_spawn_file_actions_adddup2(&actions, sources[i], above + i);
    for (int i = 0; i < PS_WORKER_FDS; i++)
        code = code ? code : posix_spawn_file_actions_adddup2(&actions, above + i, PS_SOCKET_FD + i);
    for (int fd = STDIN_FILENO; fd <= STDOUT_FILENO; fd++)
        code = code ? code : posix_spawn_file_actions_addopen(&actions, fd, "/dev/null", O_RDWR, 0);
    char name[] = "playshare", argument[] = PS_WORKER_ARGUMENT;
    char **environment = worker_environment();
    code = code ? code
                : posix_spawn(&child->pid, "/proc/self/exe", &actions, NULL, (char *[]){name, argument, NULL},
                              environment);
    free(environment);
    posix_spawn_file_actions_destroy(&actions);
    return code;
}

/* Under OMP_PROC_BIND this thread is bound to one place, to which the worker would then be held as a whole.
 */
static int spawn_unbound(ps_worker *child) {
    cpu_set_t own, all = {0};
    for (int place = 0; place < omp_get_num_places(); place++) {
        const int count = omp_get_place_num_procs(place);
        int *processors = ps_alloc((size_t)count, sizeof *processors);
        omp_get_place_proc_ids(place, processors);
        for (int i = 0; i < count; i++)
            CPU_SET((size_t)processors[i], &all);
        free(processors);
    }
    const bool unbound = CPU_COUNT(&all) > 0 && sched_getaffinity(0, sizeof own, &own) == 0 &&
                         sched_setaffinity(0, sizeof all, &all) == 0;
    const int code = spawn(child);
    if (unbound)
        sched_setaffinity(0, sizeof own, &own);
    return code;
}

static bool share_job(ps_worker *child, const ps_job *job) {
    ps_buffer bytes = {0};
    ps_buffer_add(&bytes, &(ps_worker_shared){0}, sizeof(ps_worker_shared));
    ps_encode(ps_job_codec, job, &bytes);
    child->job_fd = memfd_create("playshare-job", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (child->job_fd >= 0 && ps_write_fully(child->job_fd, bytes.data, bytes.size, 0) &&
        fcntl(child->job_fd, F_ADD_SEALS, F_SEAL_SHRINK) == 0)
        child->shared = mmap(NULL, sizeof *child->shared, PROT_READ, MAP_SHARED, child->job_fd, 0);
    ps_buffer_free(&bytes);
    return child->shared != MAP_FAILED;
}

static ps_status start(ps_worker *child, const ps_job *job, ps_error *error) {
    PS_TRY(ps_scratch_open(&child->spool_fd, error));
    PS_TRY(ps_scratch_open(&child->scratch_fd, error));
    if (!share_job(child, job) || socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, child->sockets) != 0)
        return ps_fail_system(error, "start", "the parser");
    int code = spawn_unbound(child);
    close(child->sockets[1]);
    child->pid = code ? 0 : child->pid;
    errno = code;
    return code ? ps_fail_system(error, "start", "the parser, /proc/self/exe") : PS_OK;
}

/* Answers with the next file, or with none after the last. */
static ps_status hand_over(ps_worker *child, ps_error *error) {
    const ps_input_file *file =
        child->next_file < child->file_count ? &child->files[child->next_file++] : NULL;
    int fd = -1;
    uint32_t flags = 0;
    struct stat info;
    if (file) {
        fd = strcmp(file->name, "-") == 0 ? dup(STDIN_FILENO) : open(file->name, O_RDONLY | O_CLOEXEC);
        if (fd < 0)
            return ps_fail_system(error, "read", file->name);
        const bool has_grown =
            file->modified_ns && fstat(fd, &info) == 0 && (uint64_t)info.st_size > file->size_bytes;
        flags = file->flags | (has_grown ? PS_FILE_GROWING : 0);
    }
    ps_status status = PS_OK;
    if (!ps_channel_send(child->sockets[0], fd, file ? file->name : "", flags) && errno != EPIPE &&
        errno != ECONNRESET)
        status = ps_fail_system(error, "hand a file to", "the parser");
    if (fd >= 0)
        close(fd);
    return status;
}

static uint64_t total_size(const ps_input_file *files, size_t count) {
    uint64_t bytes = 0;
    for (size_t i = 0; i < count; i++) {
        if (files[i].modified_ns == 0)
            return 0;
        bytes += files[i].size_bytes;
    }
    return bytes;
}

static ps_status serve(ps_worker *child, ps_progress *progress, void *progress_context, ps_error *error) {
    const uint64_t total_bytes = total_size(child->files, child->file_count);
    for (;;) {
        struct pollfd waiting = {child->sockets[0], POLLIN, 0};
        int ready = poll(&waiting, 1, PROGRESS_MS);
        if (progress)
            progress(progress_context, child->shared->progress_bytes, total_bytes);
        if (ready <= 0)
            continue;
        char request;
        if (recv(child->sockets[0], &request, 1, 0) <= 0)
            return PS_OK;
        PS_TRY(hand_over(child, error));
    }
}

static int reap(ps_worker *child) {
    int outcome = 0;
    while (waitpid(child->pid, &outcome, 0) < 0 && errno == EINTR)
        continue;
    child->pid = 0;
    return outcome;
}

ps_worker *ps_worker_start(const ps_job *job, const ps_input_file *files, size_t count) {
    ps_worker *child = ps_alloc(1, sizeof *child);
    *child = (ps_worker){files,
                         count,
                         .sockets = {-1, -1},
                         .job_fd = -1,
                         .spool_fd = -1,
                         .scratch_fd = -1,
                         .shared = MAP_FAILED};
    ps_status status = start(child, job, &child->start_error);
    /* With some answers under way, a worker that reads small files never waits for one. */
    for (size_t i = 0;
         status == PS_OK && i < PS_MIN(count + 1, ANSWERS_AHEAD) && (i == count || files[i].modified_ns); i++)
        status = hand_over(child, &child->start_error);
    return child;
}

ps_status ps_worker_finish(ps_worker *child, ps_progress *progress, void *progress_context, int *spool_fd,
                           ps_error *error) {
    if (child->start_error.status != PS_OK) {
        *error = child->start_error;
        return error->status;
    }
    PS_TRY(serve(child, progress, progress_context, error));
    const int outcome = reap(child);
    *spool_fd = child->spool_fd;
    if (WIFSIGNALED(outcome))
        return ps_fail(error, PS_FAILED, "the parser was stopped by a signal (%s). Nothing was stored",
                       strsignal(WTERMSIG(outcome)));
    return outcome == 0 ? PS_OK : ps_fail(error, PS_FAILED, "the parser failed. Nothing was stored");
}

void ps_worker_free(ps_worker *child) {
    if (!child)
        return;
    if (child->pid > 0) {
        kill(child->pid, SIGKILL);
        reap(child);
    }
    if (child->shared != MAP_FAILED)
        munmap(child->shared, sizeof *child->shared);
    const int fds[] = {child->sockets[0], child->job_fd, child->spool_fd, child->scratch_fd};
    for (size_t i = 0; i < PS_COUNT(fds); i++)
        if (fds[i] >= 0)
            close(fds[i]);
    free(child);
}
