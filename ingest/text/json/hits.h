#ifndef PLAYSHARE_INGEST_TEXT_JSON_HITS_H
#define PLAYSHARE_INGEST_TEXT_JSON_HITS_H

#include "ingest/rows/names.h"
#include "ingest/text/cells.h"
#include "ingest/text/json/leads.h"

/* The keys of one JSON row that stand for its fields, and what follows from them once the row has been
 * walked. */

typedef struct {
    bool found;
    bool contested;
    unsigned spelling; /* See PS_SPELLINGS. */
    ps_slice key;      /* NULL in inner JSON, whose text does not last. */
} ps_hit;

/* Zero `fields` before each row. */
typedef struct {
    ps_hit fields[PS_FIELDS];
    ps_phrase holder; /* The two keys for the last contested field. */
    ps_phrase rival;
} ps_hits;

/* Whether the key now stands for the field of that spelling. */
bool ps_hits_claim(ps_hits *hits, const ps_text_cells *cells, unsigned spelling, ps_slice key,
                   bool key_lasts);

/* Whether two keys claim one field, and if so which. */
bool ps_hits_conflict(const ps_hits *hits, const ps_names *names, ps_error *conflict);

/* Completes the spans of a valid row, and notes its names. False if it has one that does not lead. */
bool ps_hits_conclude(ps_hits *hits, ps_text_cells *cells, ps_span *spans);

/* Copies a value behind the reader's own text, after `mark` unless that is 0. */
ps_span ps_extract(ps_text_cells *cells, char mark, ps_slice value);

#endif
