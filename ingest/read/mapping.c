#include "ingest/read/mapping.h"

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/mman.h>

#include "base/memory.h"

/* Linux maps the cached pages around a fault, this many bytes at least. */
enum { STEP_BYTES = PS_WINDOW_MOST_BYTES / 2, FAULT_BYTES = 64 << 10 };

static _Thread_local ps_mapping *watched;

static void on_bus_error(int number, siginfo_t *info, void *context) {
    (void)context;
    size_t at = watched ? (uintptr_t)info->si_addr - (uintptr_t)watched->bytes : 0;
    if (watched && at < watched->size) {
        watched->damaged = true;
        at -= at % STEP_BYTES;
        if (mmap(watched->bytes + at, watched->size - at, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED,
                 -1, 0) != MAP_FAILED)
            return;
    }
    /* The fault comes again, and ends the process. */
    signal(number, SIG_DFL);
}

void ps_mapping_open(ps_mapping *mapping, int fd, size_t size) {
    void *bytes = mmap(NULL, size, PROT_READ, MAP_SHARED, fd, 0);
    if (bytes == MAP_FAILED)
        return;
    sigaction(SIGBUS, &(struct sigaction){.sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO}, NULL);
    madvise(bytes, size, MADV_SEQUENTIAL);
    mapping->bytes = bytes;
    mapping->size = size;
}

void ps_mapping_close(ps_mapping *mapping) {
    if (mapping->bytes)
        munmap(mapping->bytes, mapping->size);
}

void ps_mapping_watch(ps_mapping *mapping) {
    watched = mapping;
}

static void let_go(const ps_mapping *mapping, size_t start, size_t end) {
    if (start < end)
        madvise(mapping->bytes + start, end - start, MADV_DONTNEED);
}

void ps_mapping_slide(const ps_mapping *mapping, ps_window *window, size_t start, size_t end) {
    start -= start % STEP_BYTES;
    end = PS_MIN(end, mapping->size);
    if (start < window->start || start >= window->end) {
        let_go(mapping, window->start, window->end);
        *window = (ps_window){start, start};
    }
    let_go(mapping, window->start, start);
    window->start = start;
    /* A prefetch would pass over a page that is not mapped. */
    for (; window->end < end; window->end = PS_MIN(window->end + FAULT_BYTES, mapping->size))
        (void)*(volatile const char *)(mapping->bytes + window->end);
}
