#ifndef PLAYSHARE_INGEST_TEXT_ENDING_H
#define PLAYSHARE_INGEST_TEXT_ENDING_H

#include "base/text.h"
#include "engine/minutes/source.h"
#include "ingest/text/csv/grammar.h"

/* What a file's last line says of whether the file is whole. Places are offsets into its text. */

/* A line that is not play. */
typedef struct {
    uint64_t end;
    uint64_t line;
    ps_phrase text;
} ps_odd_line;

/* Starts zeroed. Each thread fills one, and they are added up. */
typedef struct {
    uint64_t text_end;    /* Past the last byte that is not blank. */
    ps_odd_line stranger; /* The last line that is no row at all. */
    ps_odd_line footer;   /* The last that counts the rows, as psql's does. */
    uint64_t footer_rows;
    uint64_t all_footers_rows;
    uint64_t ignored_rows; /* Empty ones and repeated headers, which a footer may have counted. */
} ps_ending;

/* Without the white space and the empty cells at its end. */
ps_slice ps_without_blank_end(ps_slice text, ps_dialect dialect);

/* "(20 rows)", "20 rows selected.", "COPY 20" and the like. */
bool ps_parse_footer(ps_slice text, uint64_t *rows);

void ps_ending_add(ps_ending *sum, const ps_ending *part);

/* Fails for a file that is cut short, and gives the line. */
ps_status ps_ending_check(const ps_ending *ending, const ps_row_counts *counts, uint64_t *line,
                          ps_error *error);

#endif
