/* Text that a thread will read next. Its busiest loops each ask for a little of it now and then, so that main
 * memory works while they do: asked for all at once, it would only make one of them wait. */
#ifndef PS_BASE_LOOKAHEAD_H
#define PS_BASE_LOOKAHEAD_H

#include <stddef.h>

/* Only a hint, so it may run past the text. */
typedef struct {
    const char *at;
    size_t step_bytes;
} ps_lookahead;

/* Not NULL: asking for a page that is not there costs a walk of the page tables each time. */
static inline ps_lookahead ps_no_lookahead(void) {
    return (ps_lookahead){"", 0};
}

static inline void ps_look_ahead(ps_lookahead *ahead) {
    /* Into the second-level cache, since the first could not hold it until it is read. */
    __builtin_prefetch(ahead->at, 0, 2);
    ahead->at += ahead->step_bytes;
}

#endif
