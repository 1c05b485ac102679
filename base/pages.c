#include "base/pages.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/memory.h"

/* Headers before glibc 2.35 lack the name. A kernel that lacks the advice refuses it, which does no harm. */
#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23
#endif

/* About what as many plain pages take. */
enum { SLOW_NS = 1500000 };

char *ps_pages_alloc(size_t bytes) {
    PS_ASSERT(bytes % PS_HUGE_PAGE_BYTES == 0);
    char *mapped =
        mmap(NULL, bytes + PS_HUGE_PAGE_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED)
        ps_die("out of memory");
    const size_t lead = -(uintptr_t)mapped % PS_HUGE_PAGE_BYTES;
    if (lead)
        munmap(mapped, lead);
    munmap(mapped + lead + bytes, PS_HUGE_PAGE_BYTES - lead);
    return mapped + lead;
}

void ps_pages_free(char *pages, size_t bytes) {
    if (pages)
        munmap(pages, bytes);
}

void ps_pages_discard(char *pages, size_t bytes) {
    madvise(pages, bytes, MADV_DONTNEED);
}

void ps_pages_try_huge(char *page) {
    static atomic_bool was_slow;
    if (was_slow || madvise(page, PS_HUGE_PAGE_BYTES, MADV_HUGEPAGE) != 0)
        return;
    const int64_t start_ns = ps_monotonic_ns();
    *(volatile char *)page = 0;
    if (ps_monotonic_ns() - start_ns > SLOW_NS)
        was_slow = true;
}

void ps_pages_prepare_heap(size_t bytes) {
    /* glibc maps a large block apart. Once that is freed, it serves the size from its heap and keeps it
     * there, but only below 32 MiB. */
    enum { MOST_BYTES = 30 << 20 };
    bytes = PS_MIN(bytes, MOST_BYTES);
    free(ps_resize(NULL, bytes, 1));
    char *block = ps_resize(NULL, bytes, 1);
    for (size_t at = -(uintptr_t)block % PS_HUGE_PAGE_BYTES; at + PS_HUGE_PAGE_BYTES <= bytes;
         at += PS_HUGE_PAGE_BYTES)
        ps_pages_try_huge(block + at);
    free(block);
}

void ps_pages_populate(char *pages, size_t bytes) {
    const size_t lead = (uintptr_t)pages % (size_t)getpagesize();
    madvise(pages - lead, lead + bytes, MADV_POPULATE_WRITE);
}
