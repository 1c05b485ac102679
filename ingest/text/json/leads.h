#ifndef PLAYSHARE_INGEST_TEXT_JSON_LEADS_H
#define PLAYSHARE_INGEST_TEXT_JSON_LEADS_H

#include "ingest/rows/names.h"

/* Each JSON row is read by its own keys, so that no player's row changes how another's is read. The shortcuts
 * cannot do that. They serve the rows that have the lead name for each field: the first that proves usual. */

/* A name's number, plus PS_MAX_NAMES where its spelling is exact. */
enum { PS_SPELLINGS = 2 * PS_MAX_NAMES };

/* Starts zeroed. */
typedef struct {
    uint64_t leading; /* One bit for each spelling. */
    unsigned led_fields;
    uint64_t first_users[PS_SPELLINGS]; /* Hashes of players. */
    uint32_t rows[PS_SPELLINGS];
} ps_name_leads;

#endif
