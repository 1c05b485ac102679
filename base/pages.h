/* Large areas of memory, straight from the kernel. Page faults cost more than parsing, so they are taken in
 * bulk. */
#ifndef PS_BASE_PAGES_H
#define PS_BASE_PAGES_H

#include <stddef.h>

enum { PS_HUGE_PAGE_BYTES = 2 << 20 };

/* Zeroed, and aligned for huge pages. `bytes` is a multiple of their size. */
__attribute__((returns_nonnull)) char *ps_pages_alloc(size_t bytes);
void ps_pages_free(char *pages, size_t bytes);
/* Gives back the memory, and keeps the addresses. */
void ps_pages_discard(char *pages, size_t bytes);

/* Makes a huge page of an area that is still untouched, unless one has been slow to come. Mostly they are the
 * cheapest memory there is. But the kernel may have to compact memory first, and a virtual machine may have
 * handed its free ones back to its host: then plain pages are cheaper. */
void ps_pages_try_huge(char *page);
/* For a library that is about to take `bytes` from malloc, in pieces, on this thread. Tries to leave that
 * much in the heap, in huge pages. */
void ps_pages_prepare_heap(size_t bytes);
/* Takes whatever faults are left, where the kernel can. */
void ps_pages_populate(char *pages, size_t bytes);

#endif
