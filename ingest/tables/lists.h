/* The rule's lists: one entry a line, and '#' starts a comment line. An entry that would silently match
 * nobody, where somebody was plainly meant, is PS_BAD_INPUT. */
#ifndef PS_INGEST_TABLES_LISTS_H
#define PS_INGEST_TABLES_LISTS_H

#include "engine/rule/settings.h"
#include "ingest/job.h"

/* Fills and closes an empty list. */
ps_status ps_read_player_list(const char *path, ps_player_list *list, ps_error *error);
/* Sets the rule's excluded games, given as ids or as names from `games`. */
ps_status ps_read_game_list(const char *path, const ps_game_names *games, ps_rule *rule, ps_error *error);

#endif
