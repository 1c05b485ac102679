/* A plan, told to a person and as JSON. */
#ifndef PS_CLI_RENDER_SUMMARY_H
#define PS_CLI_RENDER_SUMMARY_H

#include "cli/run.h"
#include "engine/plan/plan.h"

/* Shows the `most_games` largest shares. */
void ps_summarise_plan(ps_run_state *run, const ps_plan *plan, size_t most_games);
/* The vault, how old this chain state of it is, and its ledger. */
ps_status ps_summarise_vault(ps_run_state *run, const ps_chain_state *chain, ps_error *error);
/* One column for each ledger. `after` may be NULL. */
void ps_say_ledger(ps_run_state *run, const ps_ledger *before, const ps_ledger *after);
/* A game's title, safe for a terminal. */
ps_phrase ps_title_text(const ps_vault *vault, uint32_t game);
/* Why a pair or a game was left out, as the rest of a sentence. */
const char *ps_outcome_text(ps_outcome outcome);

#endif
