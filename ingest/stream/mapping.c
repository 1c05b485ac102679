#include "ingest/stream/mapping.h"

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/mman.h>

#include "engine/base/memory.h"

/* Since Linux 5.14. Without it, each page comes in when it is first read. */
#ifndef MADV_POPULATE_READ
#define MADV_POPULATE_READ 22
#endif

enum { STEP_BYTES = PS_WINDOW_MOST_BYTES / 2 };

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

static void advise(const ps_mapping *mapping, size_t start, size_t end, int advice) {
    end = PS_MIN(end, mapping->size);
    if (start < end)
        madvise(mapping->bytes + start, end - start, advice);
}

void ps_mapping_slide(const ps_mapping *mapping, ps_window *window, size_t start, size_t end) {
    ps_window next = {start - start % STEP_BYTES, (end + STEP_BYTES - 1) / STEP_BYTES * STEP_BYTES};
    if (next.start < window->start) {
        advise(mapping, window->start, window->end, MADV_DONTNEED);
        *window = (ps_window){0};
    }
    advise(mapping, window->start, PS_MIN(window->end, next.start), MADV_DONTNEED);
    advise(mapping, PS_MAX(window->end, next.start), next.end, MADV_POPULATE_READ);
    *window = next;
}
