/* The hot loops, once for each instruction set. All kernels give the same results, and the tests hold each to
 * the plain definitions in csv/cells.c, json/walk.c and cell.c. They may read PS_PADDING_BYTES past their
 * text. */
#ifndef PS_INGEST_KERNEL_KERNEL_H
#define PS_INGEST_KERNEL_KERNEL_H

#include "ingest/csv/cells.h"

struct ps_parser;

/* Set in the edge that ends a cell with text after its closing quote. */
#define PS_MALFORMED_CELL 0x80000000U

/* The whole rows at the start of some text. */
typedef struct {
    size_t cells;
    size_t rows;
    size_t end; /* Past the last row's terminator. */
    bool quoted;
    bool malformed;
    bool multiline; /* A cell may hold a line break. */
} ps_scan;

typedef struct ps_kernel {
    const char *name;
    /* Writes the place of each cell's end to `edges`, which has room for one for each byte and 64 more. A row
     * starts at `from`. A dialect whose delimiter is its terminator knows no quotes, and gives lines. */
    ps_scan (*scan)(ps_dialect dialect, const char *text, size_t from, size_t to, uint32_t *edges);
    size_t (*count)(ps_slice text, char byte);
    /* The quote that closes a JSON string, from just inside it; NULL if the string is not valid. */
    const char *(*string_end)(const char *at);
    /* Adds JSON rows to the batch while they match a shape and there is room. Returns the edge where it
     * stopped. */
    const uint32_t *(*match_shapes)(struct ps_parser *parser, const uint32_t *edges, const uint32_t *last);
    /* Fills the times, durations, and the marks' players and games, of a batch that is not empty. */
    void (*decode)(struct ps_parser *parser);
    /* XXH3-128. */
    void (*digest)(ps_slice bytes, uint64_t seed, uint64_t digest[2]);
} ps_kernel;

extern const ps_kernel ps_kernel_scalar, ps_kernel_avx2, ps_kernel_avx512;

enum { PS_MOST_KERNELS = 3 };

/* Those that this processor runs, the fastest first. */
size_t ps_kernels_available(const ps_kernel *kernels[PS_MOST_KERNELS]);
/* The fastest, or the one that PLAYSHARE_KERNEL names. */
ps_status ps_kernel_select(const ps_kernel **kernel, ps_error *error);

#endif
