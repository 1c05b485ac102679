/* A file's pages, read where the kernel keeps them. That spares a copy, and lets a reader fetch the next
 * chunk while it parses this one.
 *
 * A page that is cut from the file, or that the disk cannot give, raises SIGBUS. For a thread that watches
 * the mapping, such pages turn into zeros instead, and `damaged` is set. */
#ifndef PS_INGEST_READ_MAPPING_H
#define PS_INGEST_READ_MAPPING_H

#include <stdatomic.h>
#include <stddef.h>

/* Starts zeroed. */
typedef struct {
    char *bytes; /* Read-only. NULL if the file could not be mapped. */
    size_t size;
    atomic_bool damaged;
} ps_mapping;

/* What one reader keeps mapped, and so has counted in its resident size. Starts zeroed. */
typedef struct {
    size_t start;
    size_t end;
} ps_window;

enum { PS_WINDOW_MOST_BYTES = 16 << 20 };

void ps_mapping_open(ps_mapping *mapping, int fd, size_t size);
void ps_mapping_close(ps_mapping *mapping);
/* For the calling thread, until it names another or NULL. */
void ps_mapping_watch(ps_mapping *mapping);
/* Brings in the pages from `start` to `end`, and lets go of the window's others. */
void ps_mapping_slide(const ps_mapping *mapping, ps_window *window, size_t start, size_t end);

#endif
