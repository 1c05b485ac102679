#ifndef PLAYSHARE_INGEST_PARQUET_INTEGERS_H
#define PLAYSHARE_INGEST_PARQUET_INTEGERS_H

#include "base/buffer.h"

/* Parquet's two ways to pack integers. Both may read 16 bytes past their input. */

/* Runs of one value, and runs of packed ones: levels, and a dictionary's indices. Set the first two. */
typedef struct {
    ps_slice rest;
    unsigned bits;      /* At most 32. */
    uint64_t left;      /* In this run. */
    const char *packed; /* NULL in a run of `value`. */
    uint64_t next_bit;
    uint32_t value;
} ps_hybrid;

/* Both are false if the runs end first. */
bool ps_hybrid_take(ps_hybrid *runs, uint32_t *values, size_t count);
bool ps_hybrid_count(ps_hybrid runs, size_t count, uint32_t wanted, size_t *found);

size_t ps_count_equal(const uint32_t *values, size_t count, uint32_t wanted);

/* Takes `count` numbers in DELTA_BINARY_PACKED off `rest`, and writes `width` bytes of each. */
bool ps_deltas_take(ps_slice *rest, size_t count, size_t width, char *out);

#endif
