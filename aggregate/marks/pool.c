#include "aggregate/marks/pool.h"

#include <stdbool.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/pages.h"

enum {
    SLAB_BYTES = 4 * PS_HUGE_PAGE_BYTES,
    SLAB_PAGES = SLAB_BYTES / PS_PAGE_BYTES,
    POPULATED_BYTES = 128 << 10
};

void ps_pool_init(ps_pool *pool) {
    *pool = (ps_pool){.lock = PTHREAD_MUTEX_INITIALIZER, .slab_used_bytes = SLAB_BYTES};
}

char *ps_pool_take(ps_pool *pool) {
    pthread_mutex_lock(&pool->lock);
    char *page = pool->returned_count ? pool->returned[--pool->returned_count] : NULL;
    const bool populates = !page && pool->slab_used_bytes % POPULATED_BYTES == 0;
    if (!page) {
        if (pool->slab_used_bytes == SLAB_BYTES) {
            *PS_APPEND(pool->slabs, pool->slab_count) = ps_pages_alloc(SLAB_BYTES);
            pool->slab_used_bytes = 0;
            pool->returned = ps_resize(pool->returned, pool->slab_count * SLAB_PAGES, sizeof page);
        }
        page = pool->slabs[pool->slab_count - 1] + pool->slab_used_bytes;
        if (pool->slab_used_bytes % PS_HUGE_PAGE_BYTES == 0)
            ps_pages_try_huge(page);
        pool->slab_used_bytes += PS_PAGE_BYTES;
    }
    pthread_mutex_unlock(&pool->lock);
    if (populates)
        ps_pages_populate(page, POPULATED_BYTES);
    return page;
}

void ps_pool_return(ps_pool *pool, char *page) {
    pthread_mutex_lock(&pool->lock);
    pool->returned[pool->returned_count++] = page;
    pthread_mutex_unlock(&pool->lock);
}

void ps_pool_free(ps_pool *pool) {
    /* Threads can discard side by side, but would unmap in turn. */
#pragma omp parallel for schedule(dynamic) if (pool->slab_count > 1)
    for (size_t i = 0; i < pool->slab_count; i++)
        ps_pages_discard(pool->slabs[i], SLAB_BYTES);
    for (size_t i = 0; i < pool->slab_count; i++)
        ps_pages_free(pool->slabs[i], SLAB_BYTES);
    free(pool->slabs);
    free(pool->returned);
    pthread_mutex_destroy(&pool->lock);
}
