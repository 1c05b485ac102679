/* Pages of one size, cut from huge pages. With one size, a table that grows leaves no waste behind, and
 * the count of pages in use is an honest measure of memory. */
#ifndef PS_ENGINE_MINUTES_POOL_H
#define PS_ENGINE_MINUTES_POOL_H

#include <pthread.h>
#include <stdatomic.h>
#include <stddef.h>

enum { PS_PAGE_BYTES = 16 << 10 };

typedef struct {
    pthread_mutex_t lock;
    char **slabs;
    size_t slab_count;
    size_t slab_used_bytes;
    void *returned; /* A list through the pages' first bytes. */
    atomic_size_t used_bytes;
} ps_pool;

void ps_pool_init(ps_pool *pool);
/* Zeroed. Both are safe from any thread. */
char *ps_pool_take(ps_pool *pool);
void ps_pool_return(ps_pool *pool, char *page);
void ps_pool_free(ps_pool *pool);

#endif
