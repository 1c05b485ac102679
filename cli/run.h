/* One run of one command: its arguments, settings and store, and what it has to say. */
#ifndef PS_CLI_RUN_H
#define PS_CLI_RUN_H

#include <jansson.h>

#include "cli/options.h"
#include "cli/settings/settings.h"
#include "engine/vault/chain_state.h"
#include "engine/vault/owner.h"
#include "workflow/session.h"

typedef struct {
    ps_arguments arguments;
    ps_settings settings;
    ps_session session;
    bool quiet;
    ps_buffer text; /* The result for people; `json` is the same for --json. Both are printed at the end. */
    json_t *json;
    json_t *warnings;
    bool is_answer; /* The text is what was asked for, not a summary, so --quiet leaves it. */
} ps_run_state;

/* The option's value, or `fallback`. */
const char *ps_option_or(const ps_run_state *run, ps_option option, const char *fallback);
bool ps_given(const ps_run_state *run, ps_option option);
/* Reads --epoch, which must have been given. */
ps_status ps_epoch_option(const ps_run_state *run, uint32_t *epoch, ps_error *error);
/* Reads --epoch, and finds its settlement. PS_REFUSED unless there is one that can still be claimed from. */
ps_status ps_unswept_option(const ps_run_state *run, const ps_chain_state *chain,
                            const ps_settlement **settlement, ps_error *error);
/* Reads --from and --to, or --epoch for both. An end that is not given is open. */
ps_status ps_range_option(const ps_run_state *run, uint32_t *first, uint32_t *last, ps_error *error);
/* Reads --creator or --game. */
ps_status ps_owner_option(const ps_run_state *run, ps_owner *owner, ps_error *error);
/* Whether --config names one, or the usual one is there. */
bool ps_has_settings_file(const ps_run_state *run);
const char *ps_store_option(const ps_run_state *run);
ps_status ps_open_store(ps_run_state *run, bool writable, ps_error *error);
bool ps_has_signer(const ps_run_state *run);
/* Shuts out other runs that may send. PS_LATER at once if there is one. The lock lasts as long as the
 * process. */
ps_status ps_lock_run(ps_run_state *run, ps_error *error);
ps_phrase ps_epoch_name(const ps_run_state *run, uint32_t epoch);

/* Calls `work` with an empty chain state, and frees that afterwards. */
ps_status ps_with_chain_state(ps_run_state *run,
                              ps_status (*work)(ps_run_state *, ps_chain_state *, ps_error *),
                              ps_error *error);

#define ps_say(run, ...) ps_buffer_printf(&(run)->text, __VA_ARGS__)
/* Both go to standard error at once, and into the JSON. --quiet silences advice, but never an alarm. */
void ps_advise(ps_run_state *run, const char *format, ...) PS_PRINTF(2, 3);
void ps_alarm(ps_run_state *run, const char *format, ...) PS_PRINTF(2, 3);
/* Writes one JSON line to standard error. False, with nothing written, unless log.json is set. */
bool ps_log_as_json(const ps_run_state *run, const char *level, uint32_t epoch, const char *event,
                    const char *message);
/* One line on standard error, safe for a terminal. */
void ps_complain(const ps_run_state *run, const char *level, const char *message);

/* A ps_progress for a run: draws a bar if standard error is a terminal. */
void ps_show_progress(void *run, uint64_t done, uint64_t total);
void ps_clear_progress(void);

#endif
