#include "ingest/text/json/key_census.h"

#include <string.h>
#include <xxhash.h>

/* An eighth of a sample's rows. */
enum { COMMON_COUNT = 8 };

void ps_census_start(ps_key_census *census) {
    census->stage = PS_CENSUS_RUNNING;
    memset(census->counts, 0, sizeof census->counts);
}

bool ps_census_visit(ps_key_census *census, ps_slice key) {
    uint8_t *count = &census->counts[XXH3_64bits(key.data, key.size) % sizeof census->counts];
    if (census->stage == PS_CENSUS_RUNNING && *count < COMMON_COUNT)
        ++*count;
    return census->stage == PS_CENSUS_DONE && *count < COMMON_COUNT;
}
