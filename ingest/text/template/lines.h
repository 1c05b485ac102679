/* Reads a piece whose rows are its lines: by template where one fits, and else through the front end, from
 * whose rows the templates are cut. */
#ifndef PS_INGEST_TEXT_TEMPLATE_LINES_H
#define PS_INGEST_TEXT_TEMPLATE_LINES_H

#include "ingest/text/json/rows.h"

/* How much effort goes into templates, by how well they have served. */
typedef struct {
    uint32_t batch_rows;
    bool all_fitted;        /* In the last batch. */
    bool lacked_check;      /* The last cut failed only because ids are not checked. */
    size_t batches_to_wait; /* Until the next one is cut. */
    size_t chunks_to_rest;
    size_t next_rest;
} ps_template_pace;

/* Starts zeroed. */
typedef struct {
    ps_text_cells *cells;
    ps_json_reader *json;
    ps_row_templates templates;
    ps_template_pace pace;
    uint32_t *misfits;    /* The piece's lines that no template took. */
    uint32_t *cell_edges; /* Of some of those. */
} ps_template_reader;

void ps_lines_init(ps_template_reader *lines, ps_json_reader *json);
void ps_lines_free(ps_template_reader *lines);

/* At the start of a file. */
void ps_lines_reset(ps_template_reader *lines);
/* Whether to try the next chunk so. After a chunk in which few rows fitted, it is false for a while. */
bool ps_lines_wanted(ps_template_reader *lines);
void ps_lines_read(ps_template_reader *lines);
/* Starts anew with templates that take any id, and judge it in each row. Reading does so by itself once two
 * chunks in a row have left many misfits, and the last cut lacked the check. */
void ps_lines_check_ids(ps_template_reader *lines);

#endif
