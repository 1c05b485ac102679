/* The small files that an operator keeps by hand: weights, game names and lists. They may be saved in all the
 * ways that telemetry may, but no row of theirs is ever passed over: any fault is PS_BAD_INPUT. */
#ifndef PS_INGEST_TABLES_TABLES_H
#define PS_INGEST_TABLES_TABLES_H

#include "engine/rule/ranking.h"
#include "ingest/job.h"

/* The columns game_id and weight, into an empty ranking. */
ps_status ps_read_weights(const char *path, ps_decimal_mark decimal, ps_ranking *scores, ps_error *error);
/* The columns name and game_id. */
ps_status ps_read_game_names(const char *path, ps_decimal_mark decimal, ps_game_names *games,
                             ps_error *error);

#endif
