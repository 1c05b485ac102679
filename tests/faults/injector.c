/* Preloaded into the program, this counts its writes, syncs, renames and allocations, and makes one go wrong.
 * The plan lies in a file that the program and its worker both map. tests/faults/injection.py writes it. */
#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

typedef enum { DISK, MEMORY, KINDS } kind;
typedef enum { FAIL, KILL, FILL_DISK } effect;

enum { KILLED = 137, MOST_FRAMES = 48, MOST_PATHS = 1 << 16 };

static struct {
    uint64_t kind;
    uint64_t point;
    uint64_t effect;
    atomic_uint_fast64_t counts[KINDS];
    atomic_uint_fast64_t struck;
    uint64_t struck_in_curl;
} * plan;

__attribute__((constructor)) static void map_plan(void) {
    /* Its first call allocates, and opens a library, which the worker may not do later. */
    void *frame;
    backtrace(&frame, 1);
    /* The worker is given only some variables, and those of the loader are among them. */
    const char *path = getenv("LD_FAULT_PLAN");
    int fd = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
    void *mapped = mmap(NULL, sizeof *plan, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (mapped == MAP_FAILED)
        abort();
    close(fd);
    plan = mapped;
}

static bool strikes(kind point_kind) {
    if (!plan || plan->counts[point_kind]++ != plan->point || point_kind != plan->kind)
        return false;
    plan->struck = true;
    if (plan->effect == KILL)
        _exit(KILLED);
    errno = point_kind == MEMORY ? ENOMEM : plan->effect == FILL_DISK ? ENOSPC : EIO;
    return true;
}

static bool disk_is_full(void) {
    if (!plan || !plan->struck || plan->effect != FILL_DISK)
        return false;
    errno = ENOSPC;
    return true;
}

/* How many bytes may be written, or -1. A disk that fills takes whole pages of its last write. */
static ssize_t room_for(int fd, size_t size) {
    struct stat info;
    if (fd <= STDERR_FILENO || fstat(fd, &info) != 0 || !S_ISREG(info.st_mode))
        return (ssize_t)size;
    if (disk_is_full())
        return -1;
    if (!strikes(DISK))
        return (ssize_t)size;
    return plan->effect == FILL_DISK && size >= 8192 ? (ssize_t)(size / 8192 * 4096) : -1;
}

#define REAL(name) (__extension__(__typeof__(&(name))) dlsym(RTLD_NEXT, #name))

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name, bugprone-reserved-identifier,
// cert-dcl37-c, cert-dcl51-cpp)
ssize_t write(int fd, const void *data, size_t size) {
    ssize_t room = room_for(fd, size);
    return room < 0 ? -1 : REAL(write)(fd, data, (size_t)room);
}

ssize_t pwrite(int fd, const void *data, size_t size, off_t offset) {
    ssize_t room = room_for(fd, size);
    return room < 0 ? -1 : REAL(pwrite)(fd, data, (size_t)room, offset);
}

ssize_t writev(int fd, const struct iovec *parts, int count) {
    size_t size = 0;
    for (int i = 0; i < count; i++)
        size += parts[i].iov_len;
    ssize_t room = room_for(fd, size);
    return room < 0 ? -1 : REAL(writev)(fd, parts, (size_t)room < size ? 1 : count);
}

int fsync(int fd) {
    return strikes(DISK) ? -1 : REAL(fsync)(fd);
}

int fdatasync(int fd) {
    return strikes(DISK) ? -1 : REAL(fdatasync)(fd);
}

int ftruncate(int fd, off_t size) {
    return strikes(DISK) ? -1 : REAL(ftruncate)(fd, size);
}

int mkdir(const char *path, mode_t mode) {
    return disk_is_full() || strikes(DISK) ? -1 : REAL(mkdir)(path, mode);
}

int rename(const char *from, const char *to) {
    return strikes(DISK) ? -1 : REAL(rename)(from, to);
}

int renameat2(int from_folder, const char *from, int to_folder, const char *to, unsigned flags) {
    return strikes(DISK) ? -1 : REAL(renameat2)(from_folder, from, to_folder, to, flags);
}

int unlinkat(int folder, const char *name, int flags) {
    return strikes(DISK) ? -1 : REAL(unlinkat)(folder, name, flags);
}

/* The store's seed decides how many blocks there are, and so the points' numbers. */
ssize_t getrandom(void *bytes, size_t size, unsigned flags) {
    (void)flags;
    memset(bytes, 0x5A, size);
    return (ssize_t)size;
}

/* Or in the loader, which brings it and its libraries. */
static bool is_in_curl(void *const *frames, int count) {
    for (Dl_info place; count-- > 0;)
        if (dladdr(frames[count], &place) &&
            (strstr(place.dli_fname, "/libcurl") || strstr(place.dli_fname, "/ld-")))
            return true;
    return false;
}

/* An allocation is a point the first time that its chain of calls is seen: a loop adds nothing new. */
static bool allocation_fails(void) {
    static _Atomic uint64_t seen[MOST_PATHS];
    static _Thread_local bool busy __attribute__((tls_model("initial-exec")));
    if (!plan || plan->kind != MEMORY || plan->struck || busy)
        return false;
    void *frames[MOST_FRAMES];
    busy = true;
    uint64_t hash = 1;
    const int count = backtrace(frames, MOST_FRAMES);
    for (int i = 0; i < count; i++)
        hash = (hash + (uintptr_t)frames[i]) * 0x9E3779B97F4A7C15U | 1;
    busy = false;
    size_t at = hash >> 48;
    while (seen[at] && seen[at] != hash)
        at = (at + 1) % MOST_PATHS;
    if (atomic_exchange(&seen[at], hash) == hash || !strikes(MEMORY))
        return false;
    plan->struck_in_curl = is_in_curl(frames, count);
    return true;
}

/* dlsym allocates, so these go by the C library's own names. */
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *memory, size_t size);
void *__libc_memalign(size_t alignment, size_t size);

void *malloc(size_t size) {
    return allocation_fails() ? NULL : __libc_malloc(size);
}

void *calloc(size_t count, size_t size) {
    return allocation_fails() ? NULL : __libc_calloc(count, size);
}

void *realloc(void *memory, size_t size) {
    return allocation_fails() ? NULL : __libc_realloc(memory, size);
}

void *aligned_alloc(size_t alignment, size_t size) {
    return allocation_fails() ? NULL : __libc_memalign(alignment, size);
}

void *mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset) {
    return allocation_fails() ? MAP_FAILED : REAL(mmap)(address, size, protection, flags, fd, offset);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name, bugprone-reserved-identifier, cert-dcl37-c,
// cert-dcl51-cpp)
