#ifndef PLAYSHARE_INGEST_ROWS_BLAME_H
#define PLAYSHARE_INGEST_ROWS_BLAME_H

#include "base/codec.h"
#include "engine/rule/player_list.h"

/* Whose rows were rejected. A fault that many players share is the export's, and one that a few have is
 * theirs. */

/* Starts zeroed. */
typedef struct {
    ps_string_set players; /* As the file spells them. */
    uint64_t *rows;
} ps_blame;

/* Past some megabytes of ids, further players go unnamed, and their rows count in full. */
void ps_blame_add(ps_blame *blame, ps_slice player, uint64_t rows);
void ps_blame_codec(ps_codec *codec, ps_blame *blame);
void ps_blame_free(ps_blame *blame);

/* How many of the rows do not count against the file: all those of excluded players, and all but one of each
 * of the few worst others. */
uint64_t ps_blame_forgiven(const ps_blame *blame, const ps_player_list *excluded);

#endif
