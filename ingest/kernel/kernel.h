/* The hot loops, once for each instruction set. All kernels give the same results, and the tests hold each to
 * the plain definitions in csv/grammar.c, json/walk.c and cell.c. They may read PS_PADDING_BYTES past their
 * text. */
#ifndef PS_INGEST_KERNEL_KERNEL_H
#define PS_INGEST_KERNEL_KERNEL_H

#include "aggregate/marks/cache.h"
#include "ingest/rows/batch.h"
#include "ingest/text/template/row_template.h"

struct ps_frame;
struct ps_text_cells;

enum { PS_MATCH_ROWS = 64 };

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

/* The minutes of a batch's rows, counted from the genesis. */
typedef struct {
    /* Given. */
    uint32_t offset; /* From the genesis to the row times' base, modulo 2^32. */
    uint32_t tag;    /* Of all the players, or PS_TAG_LIMIT to leave it out. */

    /* Of the row times. */
    uint32_t earliest;
    uint32_t latest;
    uint32_t longest;

    _Alignas(64) uint32_t firsts[PS_MARK_BATCH];
    uint32_t
        crossing[PS_MARK_BATCH]; /* 1 if the row reaches into another window. Its head is then of no use. */
    struct {
        uint32_t minutes;
        uint32_t place;
    } heads[PS_MARK_BATCH]; /* What marks start with. */
} ps_batch_minutes;

typedef struct ps_kernel {
    const char *name;
    /* Writes the place of each cell's end to `edges`, which has room for one for each byte and 64 more. A row
     * starts at `from`. A dialect whose delimiter is its terminator knows no quotes, and gives lines. */
    ps_scan (*scan)(ps_dialect dialect, const char *text, size_t from, size_t to, uint32_t *edges,
                    ps_lookahead *ahead);
    /* Gives lines, or else only `quoted`. */
    ps_scan (*scan_unquoted_lines)(char terminator, const char *text, size_t from, size_t to, uint32_t *edges,
                                   ps_lookahead *ahead);
    size_t (*count)(ps_slice text, char byte);
    /* One bit for each of 64 bytes that is among the three. */
    uint64_t (*find_bytes)(const char *at, const char wanted[3]);
    /* The quote that closes a JSON string, from just inside it; NULL if the string is not valid. */
    const char *(*string_end)(const char *at);
    /* Does what json/frame.c does, for whole steps of PS_FRAME_STEP_BYTES from `at` on. Returns where it
     * stopped, which may be before any step. */
    size_t (*frame_steps)(struct ps_frame *frame, bool array, char *text, size_t at, size_t size);
    /* Finds the fields of some JSON rows of the batch, one for each bit, counted from `first`. Returns those
     * that the automaton accepts. */
    uint64_t (*match_automaton)(struct ps_text_cells *cells, ps_json_automaton *automaton, size_t first,
                                uint64_t rows);
    /* May take padding off the cells of a CSV batch, which changes no value. */
    void (*trim_columns)(struct ps_text_cells *cells);
    /* Fills one column of a batch that is not empty. The event comes first, and then the fields in their
     * order. */
    void (*decode_field)(struct ps_text_cells *cells, ps_field field);
    /* Completes the template of the row that was the whole of the last batch. False if a cell's form is
     * unusual. `checks_ids` is that of the set for which it is cut. */
    bool (*cut_template)(const struct ps_text_cells *cells, ps_slice row, bool checks_ids,
                         ps_row_template *row_template, ps_row_form *form);
    size_t (*template_key)(const ps_row_templates *templates, ps_slice row);
    /* Fills the marks and row times from those of the piece's lines `first` to `last`, at most a batch, that
     * fit a template. Lists the others, and returns their count; SIZE_MAX if a player was not in hex after
     * all. */
    size_t (*read_templated)(struct ps_text_cells *cells, const ps_row_templates *templates, uint32_t first,
                             uint32_t last, uint32_t *misfits);
    /* The same in any order, and quicker, but false unless all the lines fit. A kernel may lack it. */
    bool (*read_by_size)(struct ps_text_cells *cells, const ps_row_templates *templates, uint32_t first,
                         uint32_t last);

    void (*find_minutes)(const ps_row_time *times, size_t count, bool marks_end, ps_batch_minutes *minutes);
    ps_absorber *absorb;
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
