#ifndef PLAYSHARE_AGGREGATE_ROSTER_H
#define PLAYSHARE_AGGREGATE_ROSTER_H

#include "aggregate/block_list.h"
#include "engine/rule/settings.h"
#include "engine/rule/standings.h"

/* The players of one epoch, and on how many others each was seen. Every epoch's blocks have their players in
 * the same order, so one pass over each is enough, and memory follows one epoch's players alone. */

typedef struct ps_roster ps_roster;

/* The blocks' bytes must outlive it. */
ps_roster *ps_roster_create(ps_blocks *blocks, uint64_t seed);
/* Each adds one other epoch: by its blocks, or by its players' hashes, which rise. */
void ps_roster_meet_blocks(ps_roster *roster, ps_blocks *blocks);
void ps_roster_meet_hashes(ps_roster *roster, const uint64_t *hashes, size_t count);
/* Its own players' hashes, rising. The caller frees them. */
uint64_t *ps_roster_hashes(const ps_roster *roster, size_t *count);
/* Step 4a, for all. Fills zeroed standings. */
void ps_roster_judge(const ps_roster *roster, const ps_rule *rule, ps_standings *standings);
void ps_roster_free(ps_roster *roster);

#endif
