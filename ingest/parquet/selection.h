#ifndef PLAYSHARE_INGEST_PARQUET_SELECTION_H
#define PLAYSHARE_INGEST_PARQUET_SELECTION_H

#include "ingest/parquet/entries.h"

/* Which of a Parquet file's leaves hold the fields. Their paths are matched as a CSV header's names are. */

/* A leaf without repetition, or the leaves of a map or a list: first its key, then its values. */
typedef struct {
    size_t leaves[PS_MOST_ENTRY_LEAVES];
    size_t count;
    bool has_entries;
} ps_leaf_set;

typedef struct {
    ps_layout layout; /* Its header's columns are numbers of sets. */
    ps_leaf_set *sets;
    size_t set_count;
} ps_selection;

/* Also describes the fields in `report`. Free the selection even after a failure. */
ps_status ps_select_leaves(const ps_leaves *leaves, const ps_job *job, const ps_names *names,
                           ps_selection *selection, ps_report *report, ps_error *error);
void ps_selection_free(ps_selection *selection);

#endif
