#ifndef PLAYSHARE_BENCH_FORMS_H
#define PLAYSHARE_BENCH_FORMS_H

/* One heartbeat, as each kind of exporter would print it. */

#include <stdint.h>

#include "bench/day.h"

typedef struct {
    heartbeat beat;
    uint64_t number;
    int64_t epoch;
    const char *clock; /* "2025-12-24T13:05:09". */
    const char *player;
} printed_row;

typedef struct {
    const char *name;
    const char *header;
    void (*print)(const printed_row *row);
} form;

/* NULL if there is none of that name. */
const form *find_form(const char *name);

#endif
