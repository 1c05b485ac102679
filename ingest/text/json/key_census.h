/* Tells the keys that many rows have from those that are data, by one sample of the rows. A wrong answer
 * costs only time. */
#ifndef PS_INGEST_TEXT_JSON_KEY_CENSUS_H
#define PS_INGEST_TEXT_JSON_KEY_CENSUS_H

#include "base/buffer.h"

typedef enum { PS_CENSUS_NONE, PS_CENSUS_RUNNING, PS_CENSUS_DONE } ps_census_stage;

/* Starts zeroed. */
typedef struct {
    ps_census_stage stage;
    uint8_t counts[1 << 13]; /* By a key's hash. */
} ps_key_census;

void ps_census_start(ps_key_census *census);
/* Counts the key while the census is running. True for a rare one, once it is done. */
bool ps_census_visit(ps_key_census *census, ps_slice key);

#endif
