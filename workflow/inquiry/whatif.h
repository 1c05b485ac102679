#ifndef PLAYSHARE_WORKFLOW_INQUIRY_WHATIF_H
#define PLAYSHARE_WORKFLOW_INQUIRY_WHATIF_H

#include "engine/rule/settings.h"
#include "engine/rule/standings.h"
#include "engine/vault/chain_state.h"
#include "store/store.h"

/* What each game would have been paid over stored days under another rule. It changes nothing. */

typedef struct {
    uint32_t game;
    mpz_t paid_wei;
    mpz_t would_wei;
    mpz_t difference_wei;
} ps_whatif_game;

typedef enum { PS_DAY_COMPARED, PS_DAY_WITHOUT_PLAN, PS_DAY_PRUNED, PS_DAY_WITH_WEIGHTS } ps_whatif_use;

typedef struct {
    uint32_t epoch;
    ps_whatif_use use;
    uint32_t lost_epochs; /* As in ps_standings. */
} ps_whatif_day;

/* Set the first four, and zero the rest. */
typedef struct {
    uint32_t first_epoch;
    uint32_t last_epoch;
    const ps_rule *rule;
    bool with_late;

    ps_whatif_game *games; /* The greatest gain first. */
    size_t game_count;
    ps_whatif_day *days;
    size_t day_count;
    ps_string_set game_numbers;
} ps_whatif;

ps_status ps_whatif_run(ps_store *store, const ps_chain_state *chain, ps_whatif *whatif, ps_error *error);
void ps_whatif_free(ps_whatif *whatif);

#endif
