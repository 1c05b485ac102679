/* Pages of one size and alignment, cut from slabs. With one size, what one buffer gives back serves any
 * other. */
#ifndef PS_AGGREGATE_MARKS_POOL_H
#define PS_AGGREGATE_MARKS_POOL_H

#include <pthread.h>
#include <stddef.h>

enum { PS_PAGE_BYTES = 8 << 10 };

typedef struct {
    pthread_mutex_t lock;
    char **slabs;
    size_t slab_count;
    size_t slab_used_bytes;
    /* Not a list through the pages themselves, which would wait for main memory under the lock. */
    char **returned;
    size_t returned_count;
} ps_pool;

void ps_pool_init(ps_pool *pool);
/* Both are safe from any thread. */
char *ps_pool_take(ps_pool *pool);
void ps_pool_return(ps_pool *pool, char *page);
void ps_pool_free(ps_pool *pool);

#endif
