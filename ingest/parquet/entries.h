#ifndef PLAYSHARE_INGEST_PARQUET_ENTRIES_H
#define PLAYSHARE_INGEST_PARQUET_ENTRIES_H

#include "ingest/parquet/pages.h"
#include "ingest/rows/batch.h"
#include "ingest/rows/consumer.h"

/* A map, or a list of keys and values such as GA4's event_params. The entries of a row that fields may lie in
 * are written as one JSON object, in which they are then found as in any other. */

enum { PS_MOST_ENTRY_LEAVES = 16 };

/* One leaf of the entries, and the levels that were taken from its page. */
typedef struct {
    ps_pages pages;
    uint32_t numbers[PS_BATCH_ROWS];
    uint32_t repetitions[PS_BATCH_ROWS];
    size_t next;
    size_t count;
} ps_entry_leaf;

/* Starts zeroed, but for the leaves' pages and the path. */
typedef struct {
    ps_entry_leaf leaves[PS_MOST_ENTRY_LEAVES]; /* The key's comes first. */
    size_t leaf_count;
    ps_path path;
    uint8_t *verdicts; /* On the keys of their dictionary. */
    uint64_t judged_dictionary;
    ps_buffer scratch;
} ps_entries;

ps_status ps_entries_add_row(ps_entries *entries, ps_consumer *consumer, ps_buffer *out, ps_error *error);
/* After a row group's last row. */
ps_status ps_entries_check_end(const ps_entries *entries, ps_error *error);
void ps_entries_free(ps_entries *entries);

/* Appends a cell as a JSON value that is read back as the same cell. */
void ps_add_cell_json(ps_buffer *out, ps_cell cell);

#endif
