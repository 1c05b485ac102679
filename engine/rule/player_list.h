/* A list of players that a setting of the rule names. */
#ifndef PS_ENGINE_RULE_PLAYER_LIST_H
#define PS_ENGINE_RULE_PLAYER_LIST_H

#include "base/codec.h"
#include "base/keccak.h"
#include "base/string_set.h"
#include "engine/minutes/player.h"

/* Starts zeroed. */
typedef struct {
    ps_string_set members; /* Empty in a rule that was read back: the store keeps lists apart. */
    uint64_t size;
    ps_hash digest; /* Of the content, whatever its order or spelling; zero if the list is empty. */
} ps_player_list;

void ps_player_list_add(ps_player_list *list, ps_player player);
bool ps_player_list_has(const ps_player_list *list, ps_player player);
/* Sets `size` and `digest`, once all players are in. */
void ps_player_list_close(ps_player_list *list);
/* The members in their one canonical form. */
void ps_player_list_codec(ps_codec *codec, void *list);

#endif
