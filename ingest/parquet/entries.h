#ifndef PLAYSHARE_INGEST_PARQUET_ENTRIES_H
#define PLAYSHARE_INGEST_PARQUET_ENTRIES_H

#include "ingest/parquet/value_json.h"
#include "ingest/rows/consumer.h"

/* A map, or a list of keys and values such as GA4's event_params. The entries of a row that fields may lie in
 * are written as one JSON object, in which they are then found as in any other. */

enum { PS_MOST_ENTRY_LEAVES = 16 };

/* One leaf of the entries, and the levels that were taken from its page. */
typedef struct {
    ps_pages pages;
    ps_slice member; /* Its name within the value. Has no data if it is the value itself. */
    uint32_t numbers[PS_BATCH_ROWS];
    uint32_t repetitions[PS_BATCH_ROWS];
    size_t next;
    size_t count;
} ps_entry_leaf;

typedef struct {
    ps_entry_leaf leaves[PS_MOST_ENTRY_LEAVES]; /* The key's comes first. */
    size_t leaf_count;
    ps_path path;      /* To the map or the list. The caller sets it. */
    uint8_t *verdicts; /* On the keys of their dictionary. */
    uint64_t judged_dictionary;
    ps_value_memo memo;

    /* The batch at hand. */
    ps_buffer objects;
    size_t starts[PS_BATCH_ROWS + 1];
    size_t closed;
} ps_entries;

/* For the leaves with those numbers, which are then still to be opened. */
ps_entries *ps_entries_create(ps_page_source *source, const ps_leaves *leaves, const size_t *numbers,
                              size_t count);
void ps_entries_free(ps_entries *entries);
void ps_entry_leaf_open(ps_entry_leaf *leaf, ps_column_chunk chunk, uint64_t first_row);

/* Writes the objects of the next rows, of which there are 1 to PS_BATCH_ROWS. */
ps_status ps_entries_take(ps_entries *entries, ps_consumer *consumer, size_t rows, ps_error *error);
/* After a row group's last row. */
ps_status ps_entries_check_end(const ps_entries *entries, ps_error *error);

static inline ps_slice ps_entries_object(const ps_entries *entries, size_t row) {
    return (ps_slice){entries->objects.data + entries->starts[row],
                      entries->starts[row + 1] - entries->starts[row]};
}

#endif
