/* The order of the players in audit.csv, which goes by their pairs alone. */
#ifndef PS_OUTPUT_BUNDLE_AUDIT_ORDER_H
#define PS_OUTPUT_BUNDLE_AUDIT_ORDER_H

#include "base/spill.h"

/* A pair is one word that sorts by game, minutes and outcome, and is never 0. Under the fair rule a second
 * such word follows it. A player is their words, then a 0. */
enum { PS_OUTCOME_BITS = 3, PS_GAME_SHIFT = 11 + PS_OUTCOME_BITS };

/* What sorting takes for each player, besides the words. */
enum { PS_SORT_BYTES = 32 };

int ps_audit_compare(const uint64_t *left, const uint64_t *right);
/* Writes the words of `count` players to an empty spill, in order, and finishes it. */
void ps_audit_sort(const uint64_t *words, size_t count, ps_spill *sorted);

#endif
