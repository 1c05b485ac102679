#ifndef PLAYSHARE_CLI_RENDER_PLAYER_LIST_H
#define PLAYSHARE_CLI_RENDER_PLAYER_LIST_H

#include "base/buffer.h"
#include "cli/run.h"
#include "engine/minutes/player.h"

/* --save: players as a list for rule.excluded_players. */

/* Refuses a file that is there, unless --force is given. */
ps_status ps_check_list_target(const ps_run_state *run, ps_error *error);
/* Returns the player's id, and adds it to the list if --save is given. */
json_t *ps_list_player(ps_run_state *run, ps_buffer *list, ps_player player);
/* Does nothing without --save. */
ps_status ps_save_list(ps_run_state *run, const ps_buffer *list, ps_error *error);

#endif
