/* Puts players through steps 1 to 4 of the rule, and sums their points for each game. */
#ifndef PS_ENGINE_RULE_COUNTER_H
#define PS_ENGINE_RULE_COUNTER_H

#include "engine/minutes/play.h"
#include "engine/rule/rule.h"
#include "engine/rule/settings.h"
#include "engine/rule/tally.h"
#include "engine/vault/vault.h"

typedef struct ps_counter ps_counter;

/* Players can name any number of games that do not exist. Only so many, the lowest, get a line of their own,
 * and the last of these lines counts all higher ones too. */
enum { PS_MOST_UNREGISTERED = 10000 };

/* Borrows both. Use each counter from one thread at a time. */
ps_counter *ps_counter_create(const ps_rule *rule, const ps_vault *vault, size_t most_unregistered);
/* Judges and adds the players. `standings` has a byte for each, or is NULL if all are proven. The result
 * lasts until the next call. */
const ps_judged *ps_counter_add_plays(ps_counter *counter, const ps_plays *plays, const uint8_t *standings);
/* Adds the players of at least one pair that has been through steps 1 and 2 and has been shared, and fills in
 * the points. */
void ps_counter_add(ps_counter *counter, ps_pair *pairs, size_t count);
/* Adds the sums of `part`, which has seen other players, and frees it. */
void ps_counter_absorb(ps_counter *counter, ps_counter *part);
/* Frees the counter. Free the tally. */
void ps_counter_finish(ps_counter *counter, ps_tally *tally);

#endif
